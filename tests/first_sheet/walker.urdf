<!-- A made-up robot with a floating base, a leg that is only a shape, and a gripper whose tiny fingers mimic. -->
<robot name="walker">
  <link name="world"/>
  <link name="trunk">
    <inertial><origin xyz="0.02 -0.01 0.05" rpy="0.1 0.2 0.3"/><mass value="30"/>
      <inertia ixx="0.5" iyy="0.7" izz="0.9" ixy="0.02" ixz="0" iyz="-0.01"/></inertial>
  </link>
  <joint name="free" type="floating"><parent link="world"/><child link="trunk"/><origin xyz="0 0 1" rpy="0.3 0 1"/></joint>
  <link name="leg">
    <collision><origin xyz="0 0 -0.2" rpy="0.2 0 0"/><geometry><cylinder radius="0.03" length="0.4"/></geometry></collision>
    <collision><geometry><mesh filename="package://walker/foot.stl"/></geometry></collision>
  </link>
  <joint name="hip" type="revolute"><parent link="trunk"/><child link="leg"/><origin xyz="0.3 0.1 0"/><axis xyz="0 1 0"/></joint>
  <link name="finger">
    <inertial><origin xyz="0.002 0 0"/><mass value="0.001"/>
      <inertia ixx="1e-9" iyy="2e-9" izz="2.5e-9" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="grip" type="revolute"><parent link="leg"/><child link="finger"/><origin xyz="0 0 -0.4"/><axis xyz="0 0 1"/>
    <mimic joint="hip" multiplier="1.5"/></joint>
</robot>
