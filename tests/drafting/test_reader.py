"""LaTeX as people type it, and what it is read as."""

import pytest

from formulasheet.drafting.reader.lines import lines_of
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.transcripts import transcribe
from formulasheet.equations.conditions import condition_text
from formulasheet.equations.printers.text import to_text


def read(latex, **known):
    return transcribe([line.latex for line in lines_of(latex)], Vocabulary(**known))


def texts(transcript):
    return "; ".join(
        to_text(each.equation) + (f" when {condition_text(each.when)}" if each.when else "")
        for each in transcript.stated
    )


SURE = {
    r"P = I^2 R": "P = I^2 * R",
    r"\ddot{x} + 2\zeta\dot x + \omega_n^2 x = 0": "x_ddot + 2 * zeta * x_dot + omega_n^2 * x = 0",
    r"E_k = \tfrac12 m v^2, \quad E_p = mgh.": "E_k = 1 / 2 * m * v^2; E_p = m * g * h",
    r"x = {-b \pm \sqrt{b^2-4ac} \over 2a}": "x = (-b ± sqrt(b^2 - 4 * a * c)) / (2 * a)",
    r"d\sin\theta = m\lambda": "d * sin(theta) = m * lambda",
    r"F = mg\sin\theta - \mu mg\cos^2\theta": "F = m * g * sin(theta) - mu * m * g * cos(theta)^2",
    r"\theta = \tan^{-1}\frac{y}{x} + \log_{10} z": "theta = atan(y / x) + log10(z)",
    r"y = \sqrt[3]{x} + |a - b||c| + \sqrt[n]{x}": "y = cbrt(x) + abs(a - b) * abs(c) + x^(1 / n)",
    r"\Delta S = \frac{Q}{T}": "Delta_S = Q / T",
    r"k = 1.38\times10^{-23} a + 299\,792\,458 c + 9{,}81 b": "k = 1.38e-23 * a + 299792458 * c + 9.81 * b",
    r"\eta = \frac{\text{work out}}{\text{heat in}} \le 1": "eta = work_out / heat_in <= 1",
    r"\mathrm{Nu} = \mathrm{e}^{x} \mathit{Ra}": "Nu = exp(x) * Ra",
    r"x_{n+1} = x_n + h v_n": "x_n_plus_1 = x_n + h * v_n",
    r"\binom{n}{k} = \frac{n!}{k!\,(n-k)!}": "binomial(n, k) = factorial(n) / (factorial(k) * factorial(n - k))",
    r"\bar{x} = \frac{1}{N}\sum_{i=1}^N x_i": "x_bar = 1 / N * sum(x[i], i, 1, N)",
    r"y = \sum_{k=0}^\infty \frac{x^k}{k!}": "y = sum(x^k / factorial(k), k, 0, inf)",
    r"m = \frac{\sum_i w_i x_i}{\sum_i w_i}": "m = sum(w[i] * x[i], i) / sum(w[i], i)",
    r"y = \int_1^x \frac{dt}{t}": "y = integral(1 / t, t, 1, x)",
    r"V = \int_0^R \int_0^{2\pi} r \,d\theta\,dr": "V = integral(integral(r, theta, 0, 2 * pi), r, 0, R)",
    r"\frac{\partial^2 u}{\partial x^2} = \frac{\mathrm{d}v}{\mathrm{d}t}": "partial(u, x, 2) = diff(v, t)",
    r"y = \begin{cases} x & \text{if } x > 0, \\ 0 & \text{otherwise} \end{cases}": "y = cases(x, x > 0, 0)",
    r"y = \left\{\begin{array}{ll} a, & x<0 \\ b, & 0 \le x<1 \end{array}\right.": "y = cases(a, x < 0, b, 0 <= x < 1)",
    r"R = \begin{pmatrix} c & -s \\ s & c \end{pmatrix}": "R = [[c, -s], [s, c]]",
    r"\dot{\mathbf{x}} = \mathbf{A}\mathbf{x} + \mathbf{B}\mathbf{u}": "x_dot = A @ x + B @ u",
    r"\vec\tau = \vec r \times \vec F": "tau_vec = cross(r_vec, F_vec)",
    r"\mathbf{F}\cdot\mathbf{s} = |\mathbf F||\mathbf s|\cos\theta": "dot(F, s) = norm(F) * norm(s) * cos(theta)",
    r"J = \mathbf{x}^\top \mathbf{Q} \mathbf{x}": "J = transpose(x) @ Q @ x",
    r"\mathbf{L} = \sum_i \mathbf{r}_i \times \mathbf{p}_i": "L = sum(cross(r[i], p[i]), i)",
    r"a &= (b+c)^2 \nonumber \\ &= b^2 + 2bc \\ &\quad + c^2": "a = (b + c)^2 = b^2 + 2 * b * c + c^2",
    r"x &= 1 & y &= 2 \\ -z &= 3": "x = 1; y = 2; -z = 3",
    r"a &= b && \text{by definition} \\ &= c": "a = b; a = c",
    r"c = d \text{ so } f = g": "c = d; f = g",
    r"a &= b & c &= d \\ &= p & &= q": "a = b = p; c = d = q",
    r"y &= (a+b) \\ &\quad \left(1+x\right)": "y = (a + b) * (1 + x)",
    r"y = \boxed{a+b} c \eqno(1)": "y = (a + b) * c",
    r"T = 25\,^\circ\mathrm{C}": "T = 25 °C",
    r"y = \sum_{k=1}^n V_{in} a_{2k}": "y = sum(V_in * a[2 * k], k, 1, n)",
    r"\vec F = -\frac{k}{r^2}\hat r": "F_vec = -k / r^2 * r_hat",
    r"\mathbf{K}=\mathbf{P}\mathbf{H}^\top\mathbf{S}^{-1}": "K = P @ transpose(H) @ inv(S)",
    r"b = (X^\top X)^{-1}X^\top y": "b = inv(transpose(X) @ X) @ transpose(X) @ y",
    r"\left\{\begin{array}{l} x + y = 1 \\ x - y = 2 \end{array}\right.": "x + y = 1; x - y = 2",
    r"T \approx 2\pi\sqrt{L/g}, \quad \theta < 10^\circ": "T ~= 2 * pi * sqrt(L / g) when theta < 10 °",
    r"x > 0 \Rightarrow y = \ln x": "y = ln(x) when x > 0",
    r"F = \underbrace{a + b}_{\text{inner}} c": "F = (a + b) * c",
}


@pytest.mark.parametrize(("latex", "meant"), SURE.items())
def test_what_has_one_reading_draws_no_doubt(latex, meant):
    transcript = read(latex)
    assert texts(transcript) == meant
    assert not transcript.doubts and not any(line.obstacle for line in transcript.lines)


#: The LaTeX, its usual reading, what the doubt is about, and the other reading if it can be asked for.
DOUBTFUL = [
    (r"T = m(g + a)", "T = m * (g + a)", "m(g + a)", None),
    (r"y = 0.023 Re^{0.8}", "y = 0.023 * Re^0.8", "Re", "y = 0.023 * R * e^0.8"),
    (r"z = Re^{kt}", "z = R * exp(k * t)", "Re", "z = Re^(k * t)"),
    (r"y = e^{-kt}", "y = exp(-k * t)", "e", "y = e^(-k * t)"),
    (r"F = e^2/r^2", "F = e^2 / r^2", "e^{2}", "F = exp(2) / r^2"),
    (r"Z = j\omega L", "Z = j * omega * L", "j", "Z = j * omega * L"),
    (r"v = iR", "v = i * R", "i", "v = j * R"),
    (r"y = h/2\pi", "y = h / (2 * pi)", r"h/2\pi", "y = h / 2 * pi"),
    (r"y = 1/2 x", "y = 1 / 2 * x", "1/2x", "y = 1 / (2 * x)"),
    (r"y = \sin\omega t", "y = sin(omega * t)", r"\sin \omega t", "y = sin(omega) * t"),
    (r"y = \log x", "y = ln(x)", r"\log", "y = log10(x)"),
    (r"y = \ln(a/b)^2", "y = ln(a / b)^2", r"\ln(a/b)^{2}", "y = ln((a / b)^2)"),
    (r"y = A exp(-t)", "y = A * exp(-t)", "exp", None),
    (r"dU = T dS", "dU = T * dS", "dU", "d * U = T * dS"),
    (r"v = \frac{dx}{dt}", "v = diff(x, t)", r"\frac{dx}{dt}", "v = dx / dt"),
    (r"y = x(t)", "y = x(t)", "x(t)", "y = x * (t)"),
    (r"y = 1,000 b", "y = 1000 * b", "1,000", "y = 1.000 * b"),
    (r"y = 2\frac{1}{2}", "y = 2 * (1 / 2)", r"2\frac{1}{2}", "y = (2 + 1 / 2)"),
    (r"KE = m v^2", "K * E = m * v^2", "KE", "KE = m * v^2"),
    (r"y = x^23", "y = x^2 * 3", "x^{2}3", None),
    (r"y = \sin k(x-a)", "y = sin(k * (x - a))", r"\sin k(x - a)", "y = sin(k) * (x - a)"),
    (r"y = \cos x(1-a)", "y = cos(x) * (1 - a)", r"\cos x(1 - a)", "y = cos(x * (1 - a))"),
    (r"v_max = \log_10 x", "v_max = log10(x)", "_max", "v_m * a * x = log10(x)"),
    (r"w = m_ig", "w = m_i * g", "_ig", "w = m_ig"),
    (r"pH = -\log[H^+]", "pH = -log10(H_plus)", r"\log", "pH = -ln(H_plus)"),
    (r"b = Var(x)", "b = Var(x)", "Var", None),
    (r"\sum F = ma", "Sigma_F = m * a", r"\Sigma F", None),
    (r"m = \Sigma x_i / n", "m = sum(x[i] / n, i)", r"\Sigma", "m = Sigma_x_i / n"),
    (r"\Delta_r G = x", "Delta_r_G = x", r"\Delta_{r}G", "Delta_r * G = x"),
    (r"r = k[A]^2", "r = k * A^2", "[A]", None),
    (r"g = 9.81 m/s^2", "g = 9.81 * m / s^2", "m/s^{2}", None),
    (r"A = (1+r)^T", "A = (1 + r)^T", "^T", None),
    (r"\det(sI - A) = 0", "det(s * eye - A) = 0", "I", None),
    (r"Q = 0 \Rightarrow U = W", "Q = 0; U = W", "Q = 0", None),
    (r"W = \int_0^T P(t)\,dt", "W = integral(P(t), t, 0, T)", "P(t)", None),
    (r"\pi = p", "pi = p", "π", None),
    (r"y = f'", "y = f_prime", "f'", None),
    (r"y = T^{n+1}", "y = T^(n + 1)", "T^{n+1}", None),
    (r"y = T^{max}", "y = T_max", "T^{max}", None),
    (r"W = \int_a^b F\,dx", "W = integral(F, x, a, b)", "F", None),
    (r"p = \sum_{k=0}^{n} a_k x^k", "p = sum(a[k + 1] * x^k, k, 0, n)", "the entries of a", None),
    (r"y = \sum_{i=1}^n a_i + b", "y = sum(a[i], i, 1, n) + b", r"the \sum", None),
]


@pytest.mark.parametrize(("latex", "usual", "subject", "other"), DOUBTFUL)
def test_a_reading_that_could_be_otherwise_is_listed(latex, usual, subject, other):
    transcript = read(latex)
    assert texts(transcript) == usual
    (doubt,) = (each for each in transcript.doubts if each.text.startswith(f"{subject} "))
    if other:
        assert texts(read(latex, otherwise=[doubt.key])) == other


@pytest.mark.parametrize(
    "latex",
    [
        r"\nabla\cdot\mathbf{E} = \rho",
        r"\operatorname{div} u = 0",
        r"\lim_{x\to 0} \frac{\sin x}{x} = 1",
        r"y = 1 + x + \cdots",
        r"y = x + O(x^2)",
        r"y = \int x\,dx",
        r"T_2 = T_1 + 10^\circ\mathrm{C}",
        r"a = b \text{ or } a = -b",
        r"C = [B \quad A]",
        r"m = E[X]",
        r"x = f^{-1}(y)",
        r"a = \frac{Du}{Dt}",
        "x = " + "+".join("a" * 500),
        r"y[n] = a x[n]",
        r"F \propto 1/r^2",
        r"y = {a+b}^2",
        r"y = (a + b",
        r"y = \unknown x",
        r"y = \cancel{a} b",
        r"y = n!!",
        r"y_i = \sum_j A_{ij} x_j",
        r"y = \begin{cases} a & \text{if it rains} \\ b & \text{otherwise} \end{cases}",
        r"a + b",
        "y = " + "(" * 400 + "x" + ")" * 400,
    ],
)
def test_what_has_no_sure_meaning_is_refused_with_a_reason(latex):
    (line,) = read(latex).lines
    assert not line.stated and line.obstacle


def test_the_sides_that_can_be_read_are_kept_but_never_joined_across_one_that_cannot():
    (line,) = read(r"a = b = \nabla c = d = f").lines
    assert [to_text(each.equation) for each in line.stated] == ["a = b", "d = f"]
    assert line.obstacle


def test_a_list_of_values_is_a_remark_and_no_equation():
    (statement,) = read(r"E = n h, \quad n = 1, 2, \ldots").stated
    assert statement.remark.startswith("for n = 1")


def test_known_names_of_several_letters_need_no_doubt():
    transcript = read(r"\alpha = \frac{k}{\rho Cp SG}", words={"k", "Cp", "SG"})
    assert texts(transcript) == "alpha = k / (rho * Cp * SG)"
    assert not transcript.doubts


def test_symbols_that_look_different_stay_apart():
    transcript = read(r"\epsilon + \varepsilon = x + \mathcal{x} + \tilde{x}")
    assert len(transcript.symbols) == 5
