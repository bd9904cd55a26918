// The printable sheet. Everything that an author wrote arrives as JSON, and none of it is evaluated.
#let sheet = json(bytes(sys.inputs.sheet))
#let pictures = json(bytes(sys.inputs.at("pictures", default: "{}")))
#let quiet = luma(70)
#let math-font = "New Computer Modern Math"

#set document(title: sheet.title, date: none)
#set page(
  paper: "a4",
  columns: 2,
  margin: (x: 14mm, top: 15mm, bottom: 18mm),
  footer: context text(7.5pt, quiet)[#sheet.title #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#set columns(gutter: 8mm)
#set text(9pt, font: ("Libertinus Serif", math-font))
#set par(leading: 0.5em, spacing: 0.7em)
#show raw: set text(1.05em)
#show heading.where(level: 1): set text(12pt)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.5em)
#show heading.where(level: 2): set text(9.5pt)
#show heading.where(level: 2): set block(above: 0pt, below: 0pt)

#let looks = (
  cancel: math.cancel,
  bcancel: math.cancel.with(inverted: true),
  xcancel: math.cancel.with(cross: true),
  sout: math.cancel.with(angle: 90deg),
  "not": math.cancel.with(angle: 25deg, length: 1em),
  boxed: body => box(stroke: 0.05em, inset: 0.3em, text(top-edge: "bounds", bottom-edge: "bounds", math.equation(math.display(body)))),
  prime: body => body,
  unspaced: body => math.class("normal", body),
  underline: math.underline,
  bold: body => text(stroke: 0.035em, body),
  roundhand: body => text(stylistic-set: 1, body),
  hidden: hide,
  middle: math.mid,
  stretched: body => math.stretch(body, size: 100%),
  display: math.display,
  inline: math.inline,
  script: math.script,
  sscript: math.sscript,
  "⏞": math.overbrace,
  "⎴": math.overbracket,
  "⏜": math.overparen,
  "⏟": math.underbrace,
  "⎵": math.underbracket,
  "⏝": math.underparen,
)

// A cell is aligned by a point, which comes after it to set it to the right.
#let gridded(layout, rows) = {
  if layout == none { return math.mat(delim: none, row-gap: 0.35em, ..rows) }
  let point = $&$.body
  let sized(cell) = if layout.is_display { math.display(cell) } else if layout.is_small { math.script(cell) } else { cell }
  let placed((cell, side)) = (left: point + sized(cell), right: sized(cell) + point, center: sized(cell)).at(side)
  let paired(pair) = sized(pair.at(0)) + point + sized(pair.at(1, default: []))
  let cells(row) = if layout.is_aligned { row.chunks(2).map(paired) } else { row.zip(layout.sides).map(placed) }
  let gaps = if layout.is_small { (column-gap: 0.4em, row-gap: 0.1em) } else { (column-gap: 1em, row-gap: 0.35em) }
  math.mat(delim: none, augment: layout.rules, ..gaps, ..rows.map(cells))
}

// A node of mathematics is (kind, ...parts); see pdf/mathematics.py.
#let formula(node) = {
  if node == none { return none }
  let (kind, ..parts) = node
  let inner(index) = formula(parts.at(index))
  if kind == "row" { parts.map(formula).sum(default: []) }
  else if kind == "glyphs" { parts.at(0).clusters().map(glyph => [#symbol(glyph)]).sum(default: []) }
  else if kind == "text" { math.upright(text(font: math-font, parts.at(0))) }
  else if kind == "space" { h(parts.at(0) * 1em) }
  else if kind == "upright" { math.upright(inner(0)) }
  else if kind == "fenced" { math.lr(inner(0)) }
  else if kind == "fraction" { math.frac(inner(0), inner(1)) }
  else if kind == "root" { math.root(inner(1), inner(0)) + h(0.15em) } // What follows must not seem to be under it.
  else if kind == "scripts" { math.attach(math.scripts(inner(0)), b: inner(1), t: inner(2)) }
  else if kind == "limits" { math.attach(math.limits(inner(0)), b: inner(1), t: inner(2)) }
  else if kind == "movable limits" { math.attach(math.limits(inner(0), inline: false), b: inner(1), t: inner(2)) }
  else if kind == "accent" { math.accent(inner(0), parts.at(1)) }
  else if kind == "overline" { math.overline(inner(0)) }
  else if kind == "look" { looks.at(parts.at(0))(inner(1)) }
  else if kind == "colour" { text(rgb(parts.at(0)), inner(1)) }
  else if kind == "table" { gridded(parts.at(0), parts.slice(1).map(row => row.map(formula))) }
  else { panic("no form for mathematics of the kind " + kind) }
}

// Mathematics within a line of text. A matrix would overlap the lines beside it unless it stood in a box.
#let has-table(node) = type(node) == array and node != () and (node.at(0) == "table" or node.any(has-table))
#let inline(node) = if has-table(node) {
  box(inset: (y: 0.1em), text(top-edge: "bounds", bottom-edge: "bounds", math.equation(formula(node))))
} else { math.equation(formula(node)) }

#let condition(chains) = chains.map(chain => inline(chain)).join(", ", last: " and ")

// What stands with an equation: its caption, its condition and the units that it counts in.
#let claim(equation) = {
  let parts = (text(equation.caption),).filter(_ => equation.caption != "")
  if equation.when.len() > 0 { parts.push([where #condition(equation.when)]) }
  let counted((sign, unit)) = box[#math.equation(formula(sign)) in #text(unit)]
  if equation.units.len() > 0 { parts.push([only for numbers in these units: #equation.units.map(counted).join(", ")]) }
  parts.join(", ")
}

// An equation wider than its room is made smaller, or broken after an operator.
#let fitted(node, room) = {
  let body = math.equation(math.display(formula(node)))
  let factor = room / calc.max(measure(body).width, room)
  if factor > 0.75 { box(text(factor * 1em, body)) } else { text(0.85em, body) }
}

#let tightly(body) = {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  set par(leading: 0.7em, justify: false)
  body
}

// Bare equations share a line where they fit.
#let displayed(..nodes) = layout(column => {
  let each = nodes.pos().map(node => fitted(node, column.width))
  tightly(block(width: 100%, align(center, each.join([#sym.zws#h(2em, weak: true)]))))
})

// Each equation has a row, with its claim beside it, or under it if the equation is wide.
#let listed(equations, numbered) = layout(column => {
  let room = column.width - if numbered { 16pt } else { 0pt }
  let row((index, equation)) = {
    let shown = fitted(equation.typeset, room)
    let words = text(7.5pt, quiet, claim(equation))
    let both = if claim(equation) == none { tightly(shown) }
    else if measure(shown).width > 0.6 * room { stack(spacing: 0.4em, tightly(shown), align(right, words)) }
    else { grid(columns: (auto, 1fr), column-gutter: 1.2em, align: (horizon, right + horizon), tightly(shown), words) }
    (both, if numbered { text(7.5pt, quiet, numbering("(1)", index + 1)) })
  }
  let cells = equations.enumerate().map(row).sum()
  grid(columns: (room, 1fr), row-gutter: 0.7em, align: (horizon, right + horizon), ..cells)
})

// No wider than the column, and no higher than that is wide.
#let picture(name, words) = if name not in pictures { text("[" + words + ": see the picture on the site]") } else {
  layout(column => {
    let natural = measure(image(pictures.at(name)))
    let factor = calc.min(1, column.width / calc.max(natural.width, natural.height, 1pt))
    align(center, image(pictures.at(name), width: factor * natural.width, alt: words))
  })
}

// A record's figure is small, with its caption beside it.
#let illustration(name, caption) = if name not in pictures { block(text(7.5pt, quiet, picture(name, caption))) } else {
  let natural = measure(image(pictures.at(name)))
  let factor = calc.min(56mm / calc.max(natural.width, 1pt), 45mm / calc.max(natural.height, 1pt))
  let shown = image(pictures.at(name), width: factor * natural.width, alt: caption)
  let cells = grid(columns: (auto, 1fr), column-gutter: 0.8em, align: horizon, shown, text(7.5pt, quiet, caption))
  block(above: 1em, breakable: false, cells)
}

// A node of prose is text, or (kind, ...parts); see pdf/document.py.
#let prose(node) = {
  if type(node) == str { return text(node) }
  let (kind, ..parts) = node
  let inner = if kind in ("row", "paragraph", "emphasis", "strong") { parts.map(prose).sum(default: []) }
  if kind == "row" { inner }
  else if kind == "paragraph" { block(inner) }
  else if kind == "emphasis" { emph(inner) }
  else if kind == "strong" { strong(inner) }
  else if kind == "code" { raw(parts.at(0)) }
  else if kind == "picture" { picture(..parts) }
  else if kind == "break" { linebreak() }
  else if kind == "math" { inline(parts.at(0)) }
  else if kind == "display" {
    grid(columns: (1fr, auto), column-gutter: 0.8em, align: horizon, displayed(parts.at(0)), text(7pt, emph[not tested]))
  }
  else if kind == "list" { list(..parts.map(prose)) }
  else if kind == "numbered" { enum(start: parts.at(0), ..parts.slice(1).map(prose)) }
  else if kind == "table" {
    table(columns: parts.at(0).len(), stroke: 0.3pt, inset: 2.5pt, ..parts.map(row => row.map(prose)).sum())
  }
  else { panic("no form for prose of the kind " + kind) }
}

// No mark covers the notes, so they stand apart from what it does cover.
#let untested(label, body) = block(stroke: (left: (paint: luma(140), thickness: 0.6pt, dash: "dotted")), inset: (left: 0.6em), {
  block(below: 0.5em, sticky: true, text(7pt, emph[#label, not tested]))
  body
})
#let notes(node) = untested("Notes", prose(node))

// The marks are drawn, so that they need no font and differ in shape as well as in colour.
#let colours = (
  checked: rgb("1b6e35"), weak: rgb("8a5a00"), unchecked: quiet, failed: rgb("b3261e"), measured: rgb("6b3fa0"),
)
#let mark(status, words) = {
  let colour = colours.at(status)
  let ring = circle(radius: 0.3em, stroke: 0.6pt + colour)
  let glyph = if status == "checked" { sym.checkmark }
  else if status == "failed" { strong(sym.times) }
  else if status == "measured" { box(polygon(fill: colour, (0.3em, 0em), (0.6em, 0.3em), (0.3em, 0.6em), (0em, 0.3em))) }
  else if status == "unchecked" { box(ring) }
  else { box(place(box(width: 0.3em, clip: true, circle(radius: 0.3em, fill: colour))) + ring) }
  box(text(8pt, colour)[#glyph #words])
}

#let explained(row) = {
  inline(row.typeset) + sym.space.nobreak + text(row.meaning)
  if type(row.unit) == str [ (#text(row.unit))] else if row.unit != none [ #box[(#inline(row.unit))]]
}

#let unit-grid(group) = [Units of the entries of #group.symbols.map(inline).join(", "): #inline(group.units)]

#let tested(extents) = {
  let worded((index, extent)) = {
    math.equation(formula(extent.typeset)) + sym.space.nobreak + text(if index == 0 { "tested " } + extent.words)
  }
  extents.enumerate().map(worded).join("; ")
}

#let card(entry) = {
  let rule = (stroke: (top: 0.4pt + luma(170)), inset: (top: 0.6em))
  block(breakable: entry.equations.len() + entry.shown.len() > 10, sticky: true, width: 100%, above: 0.9em, ..rule, {
    grid(
      columns: (1fr, auto),
      column-gutter: 0.8em,
      heading(level: 2)[#entry.id #h(0.3em) #entry.title],
      mark(entry.status, entry.mark),
    )
    let is_bare = not entry.is_numbered and entry.equations.all(equation => claim(equation) == none)
    let shown = if is_bare { displayed(..entry.equations.map(equation => equation.typeset)) }
    else { listed(entry.equations, entry.is_numbered) }
    if entry.equations.len() > 0 { block(above: 0.9em, text(10pt, shown)) }
    if entry.assumes.len() > 0 { block(above: 1em, text(7.5pt, quiet)[Assumes #condition(entry.assumes)]) }
    if entry.shown.len() > 0 {
      block(above: 1.1em, untested("Shown", for node in entry.shown { block(spacing: 0.9em, text(10pt, displayed(node))) }))
    }
    if entry.figure != none { context illustration(..entry.figure.slice(1)) }
  })
  set text(8pt)
  set par(justify: true)
  if entry.symbols.len() > 0 { block(above: 1.1em, entry.symbols.map(explained).join("; ")) }
  for group in entry.grids { block(par(justify: false, unit-grid(group))) }
  if entry.tested.len() > 0 { block(text(7.5pt, quiet, tested(entry.tested))) }
  for pieces in entry.measured {
    let set-piece(piece) = if type(piece) == str { text(piece) } else { math.equation(formula(piece.typeset)) }
    block[#mark("measured", "measured:") #pieces.map(set-piece).join()]
  }
  for flaw in entry.flaws { block(text(colours.weak, "No mark, because " + flaw)) }
  for notice in entry.notices { block(text(colours.weak, "Note: " + notice)) }
  set text(quiet)
  if entry.notes.len() > 1 { notes(entry.notes) }
  if entry.sources != "" { block(text(7pt, "Sources: " + entry.sources)) }
}

#place(top, scope: "parent", float: true, block(width: 100%, {
  text(18pt, weight: "bold", sheet.title)
  if sheet.description != "" { block(text(10pt, sheet.description)) }
  block(text(8pt)[
    #mark("checked", "checked"): units agree, every check passes and every planted error is caught.
    #mark("weak", "weak"): the checks pass, but could miss an error.
    #mark("unchecked", "unchecked"): no checks; at most the units agree.
    #mark("failed", "failed"): units disagree or a check fails.
    #mark("measured", "measured"): a real measurement agrees, to its largest residual.
    “To 1 %” means that a change of 1 % in any one number, constant or term shows in the evidence.
    A mark cannot show that a check is independent, nor any error smaller than the check allows.
    It covers the equations, and nothing in the notes or merely shown.
    Each symbol is listed with the unit that its equations need.
  ])
}))

#for module in sheet.modules {
  if module.title != "" { heading(level: 1, module.title) }
  for entry in module.formulas { card(entry) }
}

#if sheet.sources.len() > 0 {
  heading(level: 1)[Sources]
  set text(7pt)
  block[*read*: opened and compared. *listed*: cited, not compared. *derived*: worked out here. #sheet.sources_note]
  enum(numbering: "[1]", spacing: 0.6em, ..sheet.sources.map(source => text(source)))
}
