"""Pressing Tab through a page, in any browser, and noting what a reader would meet."""

_WATCH = """async () => {
    await document.fonts.ready;
    const isSeen = (element) => element.checkVisibility({ visibilityProperty: true });
    const focused = (root = document) => root.activeElement?.shadowRoot?.activeElement ?? root.activeElement;
    const describe = (element) => element.cloneNode().outerHTML.slice(0, 120) + element.textContent.trim().slice(0, 30);
    const canScroll = (box) => {
        const { overflowX, overflowY } = getComputedStyle(box);
        return (/auto|scroll/.test(overflowX) && box.scrollWidth > box.clientWidth)
            || (/auto|scroll/.test(overflowY) && box.scrollHeight > box.clientHeight);
    };
    const CONTROL = `:is(a[href], button, input, select, textarea, summary, .md-header__inner > label,
        .md-header__option label):not(:disabled, [tabindex="-1"], [type=radio]:not(:checked))`;

    function isOnTop(element) {
        const root = element.getRootNode();
        return [...element.getClientRects()].some((box) => {
            const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
            const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
            return [0.05, 0.5].some((share) =>
                element.contains(root.elementFromPoint(left + share * (right - left), (top + bottom) / 2)));
        });
    }

    function faultOf(stop) {
        if (!stop.checkVisibility({ opacityProperty: true }) || !isOnTop(stop)) return "unseen";
        if (!stop.matches(CONTROL) && !stop.matches("[role=button]") && !canScroll(stop)) return "needless";
        if (stop.matches("div, span, pre, code, label") && !stop.getAttribute("role")) return "without a role";
        const { outlineStyle, outlineWidth } = getComputedStyle(stop);
        const hasRing = outlineStyle !== "none" && parseFloat(outlineWidth) > 0;
        return hasRing || stop.matches(".md-search__input") ? null : "without a ring";
    }

    const [met, faults] = [new Set(), []];
    window.tabbing = {
        async note() {
            await new Promise(requestAnimationFrame);
            const stop = focused();
            if (stop === document.body || met.has(stop)) return false;
            met.add(stop);
            if (faultOf(stop)) faults.push(`${faultOf(stop)}: ${describe(stop)}`);
            return true;
        },
        report() {
            const wanted = [...document.querySelectorAll("article *, header *, .md-tabs a, .md-sidebar a, .md-skip")]
                .filter((element) => !element.closest("math, svg"))
                .filter((element) => element.matches(CONTROL) || (element.closest("article") && canScroll(element)));
            const missed = wanted.filter((element) => isSeen(element) && !met.has(element));
            return [...faults, ...missed.map((element) => `missed: ${describe(element)}`)];
        },
    };
}"""


def faults_of_tabbing(page):
    """Press Tab until the focus leaves the page or comes round again. A trap shows as controls that are missed."""
    page.evaluate(_WATCH)
    page.keyboard.press("Tab")
    while page.evaluate("() => tabbing.note()"):
        page.keyboard.press("Tab")
    return page.evaluate("() => tabbing.report()")
