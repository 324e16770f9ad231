import { Markup } from './markup';

/** Every result is also given in words, so nothing is lost when the page is printed in grey. */
export const STYLE = new Markup(`
:root { --ink: #1b2430; --muted: #5a6573; --line: #d8dde3; --tone: #5a6573; --tint: #f2f4f6 }
.finding, .problem, .outside { --tone: #b3261e; --tint: #fcefee }
.not-checked { --tone: #8a5a00; --tint: #fdf5e1 }
.held { --tone: #5b3f94; --tint: #f3effa }
.pass { --tone: #1c6b3c; --tint: #eaf6ee }
.exempt, .note { --tone: #4b5870; --tint: #eef1f6 }
.inside { --tone: #3f6ea5 }
.leaving { --tone: #8793a2 }
* { box-sizing: border-box; print-color-adjust: exact }
html { font: 14px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: #fff }
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1.5rem 3rem; overflow-wrap: anywhere; font-variant-numeric: tabular-nums }
h1, h2, h3, p, dl, dd, figure { margin: 0 }
h2 { font-size: 1.15rem; margin: 1.8rem 0 .6rem; break-after: avoid }
h3 { font-size: 1rem }
a { color: inherit; text-decoration-color: #aab3be; text-underline-offset: .15em }
ul, ol { margin: 0; padding-left: 1.5rem }
section > * > li { margin-bottom: .25rem; break-inside: avoid }
table { width: 100%; border-collapse: collapse }
th, td { text-align: left; vertical-align: baseline }
tr { break-inside: avoid }
small, .muted, dt, figcaption { color: var(--muted) }
dl { display: grid; grid-template-columns: 9rem 1fr; gap: .1rem .5rem; align-content: start; break-inside: avoid }
.intro { margin-bottom: .7rem; break-after: avoid; break-inside: avoid }
article header { display: flex; flex-wrap: wrap; align-items: baseline; gap: .1rem .6rem }
.title { margin-top: .4rem; text-align: right }

.verdict { padding: 1.1rem 1.3rem; background: var(--tint); border-left: 6px solid var(--tone) }
.verdict h1 { margin-bottom: .6rem; font-size: 1.55rem; line-height: 1.25; color: var(--tone) }
.verdict h1 span { display: block; margin-top: .15rem; font-size: 1.1rem; color: var(--tone) }
.details { display: flex; justify-content: space-between; align-items: center; gap: 1rem 2rem }
.headline { font-weight: 600; color: var(--tone) }
.totals { display: flex; flex: none; gap: 1.4rem; text-align: center; font-size: .9rem; white-space: nowrap }
.totals b { display: block; font-size: 1.8rem; line-height: 1.15 }
.totals :not(.muted) > b { color: var(--tone) }
.badge { padding: .05rem .45rem; border: 1px solid var(--tone); border-radius: 3px; color: var(--tone); background: var(--tint); font-size: .8rem; font-weight: 600; white-space: nowrap }

.rule { margin-bottom: .9rem; padding-left: .9rem; border-left: 3px solid var(--tone) }
.rule h3 { color: var(--tone); font-size: .95rem; break-after: avoid }
.rule tr { break-inside: auto }
.rule th { width: 30%; padding: .12rem 1rem .12rem 0; font-weight: 600 }
.places { margin-bottom: .25rem; font-size: .93rem }
.places span { display: inline-block; margin-right: .7rem }
.fix { margin-top: .25rem; padding: .3rem .6rem; background: #f2f4f6; break-before: avoid; break-inside: avoid }
.fix b { margin-right: .3rem }

.overview { overflow-x: auto; font-size: .86rem }
.overview th, .overview td { padding: .15rem .4rem; border-bottom: 1px solid var(--line) }
.overview td { width: 1%; white-space: nowrap }
.overview thead th { border-bottom-color: var(--ink); vertical-align: bottom; overflow-wrap: normal }
.overview thead th:last-child { min-width: 5rem }
.overview tbody th { font-weight: 400; min-width: 11rem }
.overview small { white-space: nowrap }
.overview .number { text-align: right }

article { margin-bottom: .7rem; padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 5px; break-inside: avoid }
article:target { border-color: var(--ink) }
article header { margin-bottom: .45rem }
article ul { margin-top: .5rem; padding-top: .45rem; border-top: 1px solid var(--line); padding-left: 1.1rem; color: var(--muted) }
article li.problem, article li.not-checked { color: var(--tone) }
.columns { display: grid; grid-template-columns: 1fr 27rem; gap: .6rem 1.5rem }
.no-chart { margin-bottom: .5rem; padding: .8rem; text-align: center; color: var(--muted); border: 1px dashed var(--line) }
figure + figure { margin-top: .4rem }
figcaption { font-size: .85rem }
figcaption::first-letter { text-transform: uppercase }
figcaption span { float: right }
figcaption i { display: inline-block; width: .55em; height: .55em; margin: 0 .3em 0 .5em; background: var(--tone) }
figcaption .finding, figcaption .not-checked { height: .95em }
figcaption .held { height: .75em }
figcaption .missed { background: none; border: 1px solid var(--muted) }
svg { display: block; width: 100%; font-size: 10px; text-anchor: middle; fill: var(--ink) }
svg rect, .outside text { fill: var(--tone) }
.outside text { font-weight: 700 }
svg .empty text, svg text.axis { fill: var(--muted); font-weight: 400 }
svg .missed { fill: #fff; stroke: var(--muted); stroke-width: .6 }
svg .baseline { stroke: var(--line) }
svg .before { text-anchor: end }
svg .after { text-anchor: start }

@media screen and (max-width: 760px) {
  .columns { grid-template-columns: 1fr }
  .details { flex-wrap: wrap }
}
@page { margin: 14mm 14mm 16mm; @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt sans-serif } }
@media print {
  html { font-size: 8.5pt }
  body { max-width: none; padding: 0 1px }
  a { text-decoration: none }
  .overview { overflow: visible }
}
`);
