//! The view's elements. Names are in them as escaped text; the script gets only numbers.

use super::{Look, Selector, SelectorRow, Viewer};
use crate::colour::Rgb;
use crate::text::{count, escape, percent};
use base64::Engine;

pub(crate) const STYLE: &str = include_str!("style.css");
/// In a block, to keep its names to itself, and marked so that the page is also well-formed XML.
pub(crate) const SCRIPT: &str = concat!(
    "//<![CDATA[\n{\n",
    include_str!("model.js"),
    include_str!("camera.js"),
    include_str!("photons.js"),
    include_str!("detail.js"),
    include_str!("shaders.js"),
    include_str!("webgl.js"),
    include_str!("outlines.js"),
    include_str!("timeline.js"),
    include_str!("controls.js"),
    "}\n//]]>\n"
);
const STAGE: &str = include_str!("stage.html");
const PANEL: &str = include_str!("panel.html");

impl Viewer {
    pub(crate) fn markup(&self) -> String {
        let mut is_used = [false; 256];
        for point in self.paths.iter().flatten() {
            is_used[usize::from(point.flag)] = true;
        }
        let flags = self
            .flags
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used);
        let flags = flags.map(|(flag, _)| {
            let chip = chip(&flag.name, flag.colour);
            format!("<li>{chip} {}</li>", escape(&flag.meaning))
        });
        let tables = self.selectors.iter().map(|table| self.table(table));
        format!(
            r#"<figure class="viewer" data-cut="{}" data-model="{}">
<noscript><p>The 3D view needs JavaScript.</p></noscript>
<div class="live" hidden="">{STAGE}<div class="panel">{PANEL}<ul class="parts">{}</ul></div></div>
<figcaption>{}</figcaption>
<ul class="flags">{}</ul>
<div class="selectors">{}</div>
</figure>
"#,
            self.cut,
            base64::prelude::BASE64_STANDARD.encode(self.packed()),
            self.part_list(),
            escape(&self.caption),
            String::from_iter(flags),
            String::from_iter(tables),
        )
    }

    fn part_list(&self) -> String {
        let parts = self.parts.iter().zip(self.copies());
        let items = parts.map(|(part, copies)| {
            let checked = if part.look == Look::Hidden { "" } else { r#" checked="""# };
            let copies = match copies {
                1 => String::new(),
                _ => format!(" × {}", count(copies)),
            };
            format!(
                r#"<li><label {}><input type="checkbox" autocomplete="off"{checked}/><span>{}<small>{}{copies}</small></span></label></li>
"#,
                tone(part.colour),
                escape(&part.name),
                escape(&part.note),
            )
        });
        items.collect()
    }

    fn table(&self, table: &Selector) -> String {
        let rows = table.rows.iter().map(|row| self.row(row, table.total));
        format!(
            r#"<div class="scroll"><table><thead><tr><th>{}</th><th class="number">Photons</th><th class="number">Share</th><th class="number">Drawn</th></tr></thead><tbody>
{}</tbody></table></div>
"#,
            escape(&table.title),
            String::from_iter(rows),
        )
    }

    fn row(&self, row: &SelectorRow, total: u64) -> String {
        // A long run of one name is written once, with its length.
        let words = row.words.chunk_by(|a, b| a == b).map(|run| {
            let (name, colour) = &run[0];
            match run.len() {
                times @ 1..=3 => (chip(name, *colour) + " ").repeat(times),
                times => chip(&format!("{name} ×{times}"), *colour) + " ",
            }
        });
        let paths = row.paths.iter().filter(|&&path| path < self.paths.len());
        let paths: Vec<String> = paths.map(usize::to_string).collect();
        format!(
            r#"<tr data-paths="{}"><td>{}</td><td class="number">{}</td><td class="number">{}</td><td class="number">{}</td></tr>
"#,
            paths.join(" "),
            String::from_iter(words).trim_end(),
            count(row.count),
            percent(row.count as f64 / total as f64, 3),
            count(paths.len() as u64),
        )
    }
}

fn tone([red, green, blue]: Rgb) -> String {
    format!(r#"style="--tone:#{red:02x}{green:02x}{blue:02x}""#)
}

fn chip(name: &str, colour: Rgb) -> String {
    format!("<b {}>{}</b>", tone(colour), escape(name))
}
