<?xml version="1.0"?>
<!-- A made-up robot with every kind of joint. Two arms share a lift; a turret stands apart on the base.
     Joints are listed out of tree order, and some rely on the default axis or origin. -->
<robot name="branched">
  <joint name="right_reach" type="prismatic">
    <parent link="right_arm"/><child link="right_ram"/>
    <origin xyz="0.2 0 0.03" rpy="0.3 0.1 -0.4"/><axis xyz="2 1 2"/>
    <limit lower="0" upper="0.01" effort="1" velocity="1"/><dynamics damping="3" friction="2"/>
  </joint>
  <joint name="waist" type="continuous">
    <parent link="stand"/><child link="column"/><origin xyz="0 0 0.2"/><axis xyz="0 0 -1"/>
  </joint>
  <joint name="bolts" type="fixed">
    <parent link="floor"/><child link="stand"/><origin xyz="0.5 -0.2 0.1" rpy="0.2 -0.3 1"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="column"/><child link="carriage"/><origin xyz="0.05 0 0.3" rpy="0 0.2 0"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.5" effort="100" velocity="1"/>
  </joint>
  <joint name="bracket_screws" type="fixed">
    <parent link="carriage"/><child link="bracket"/><origin xyz="0 0.15 0.02" rpy="1.2 0.4 -0.7"/>
  </joint>
  <joint name="right_shoulder" type="revolute">
    <parent link="carriage"/><child link="right_arm"/><origin xyz="0 -0.15 0" rpy="-0.5 0.3 0.9"/>
    <limit lower="-0.1" upper="0.1" effort="10" velocity="1"/><dynamics damping="0.1" friction="0.1"/>
  </joint>
  <joint name="left_shoulder" type="continuous">
    <parent link="bracket"/><child link="gimbal"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="left_swivel" type="continuous">
    <parent link="gimbal"/><child link="left_arm"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="tool_flange" type="fixed">
    <parent link="left_arm"/><child link="tool"/><origin xyz="0.3 0 0" rpy="0 1 0.5"/>
  </joint>
  <joint name="turret" type="continuous">
    <parent link="floor"/><child link="dish"/><origin xyz="-1 0 0" rpy="0.6 0 0"/><axis xyz="0 0 1"/>
  </joint>

  <link name="floor"/>
  <link name="stand">
    <inertial><mass value="9"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="column">
    <inertial>
      <origin xyz="0.01 0.02 0.3" rpy="0.1 0.2 0.3"/><mass value="4"/>
      <inertia ixx="0.12" iyy="0.11" izz="0.03" ixy="0.004" ixz="-0.006" iyz="0.002"/>
    </inertial>
  </link>
  <link name="carriage">
    <inertial>
      <origin xyz="0.04 0 0"/><mass value="1.2"/>
      <inertia ixx="0.01" iyy="0.004" izz="0.011" ixy="0" ixz="0.001" iyz="0"/>
    </inertial>
  </link>
  <link name="bracket">
    <inertial>
      <origin xyz="0 0.02 -0.01" rpy="0.8 0 -0.3"/><mass value="0.4"/>
      <inertia ixx="0.001" iyy="0.002" izz="0.0025" ixy="0.0002" ixz="0" iyz="-0.0001"/>
    </inertial>
  </link>
  <link name="gimbal"/>
  <link name="left_arm">
    <inertial>
      <origin xyz="0.15 0.01 0" rpy="0.4 -0.2 0.1"/><mass value="0.9"/>
      <inertia ixx="0.002" iyy="0.008" izz="0.009" ixy="-0.0005" ixz="0.0003" iyz="0.0002"/>
    </inertial>
  </link>
  <link name="tool">
    <inertial>
      <origin xyz="0 0.02 0.05"/><mass value="0.3"/>
      <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="right_arm">
    <inertial>
      <origin xyz="0.1 -0.03 0.02" rpy="-0.6 0.5 1.1"/><mass value="1.1"/>
      <inertia ixx="0.003" iyy="0.007" izz="0.006" ixy="0.0004" ixz="0.0006" iyz="-0.0003"/>
    </inertial>
    <collision><geometry><sphere radius="2"/></geometry></collision>
  </link>
  <link name="right_ram">
    <inertial>
      <origin xyz="0.08 0 0.01" rpy="0.2 0.9 0"/><mass value="0.5"/>
      <inertia ixx="0.001" iyy="0.003" izz="0.0035" ixy="0" ixz="0.0002" iyz="0"/>
    </inertial>
    <visual><geometry><mesh filename="package://nowhere/ram.dae"/></geometry></visual>
  </link>
  <link name="dish">
    <inertial>
      <origin xyz="0.05 0 0.1"/><mass value="2"/>
      <inertia ixx="0.02" iyy="0.02" izz="0.035" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="2"/></geometry></collision>
  </link>
</robot>
