//! A receipt as a Mermaid flowchart.

use symbolon_rdf::Graph;
use symbolon_rdf::text::{mermaid_label, printable_line};

use super::{Details, Envelope, Execution};

/// Characters in one line of a box.
const LONGEST_LINE: usize = 120;

pub(super) fn flowchart(details: &Details, graph: &Graph) -> String {
    let summary = &details.summary;
    let mut chart = Chart { text: "flowchart TD\n".to_owned(), boxes: 0 };

    let mut last = chart.add([summary.caller.as_deref().unwrap_or("(anonymous)")]);
    let mut step = "sent".to_owned();
    if let Some(words) = &details.words {
        last = chart.follow(last, "said", [words.as_str()]);
        step = format!("read by {}", details.translated_by.as_deref().unwrap_or_default());
    }
    if details.request.is_some() || summary.action.is_some() {
        let lines = ["request"].into_iter().chain(summary.action.as_deref());
        last = chart.follow(last, &step, lines.chain(summary.target.as_deref()));
        step = gate(details.request.as_ref()).to_owned();
    }
    last = chart.follow(
        last,
        &step,
        [details.agent.as_str()].into_iter().chain(details.capability.as_deref()),
    );

    let execution = Execution::read(details, graph);
    for used in execution.iter().flat_map(|execution| &execution.used) {
        let used = chart.add([used.as_str()]);
        chart.link(last, "-.->", "used", used);
    }
    let lines = [summary.outcome.as_str()].into_iter().chain(details.error.as_deref());
    let outcome = chart.follow(last, "ended", lines);
    for value in execution.iter().flat_map(|execution| &execution.results) {
        chart.follow(outcome, "result", [value.as_str()]);
    }
    chart.text
}

fn gate(request: Option<&Envelope>) -> &'static str {
    match request.map(Envelope::verdicts).unwrap_or_default() {
        [] => "not gated",
        verdicts if verdicts.iter().all(|verdict| verdict.admitted) => "admitted",
        _ => "refused at the gate",
    }
}

struct Chart {
    text: String,
    boxes: usize,
}

impl Chart {
    fn add<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) -> usize {
        let label = lines.into_iter().map(escape).collect::<Vec<_>>().join("<br>");
        self.boxes += 1;
        self.text += &format!("    n{}[\"{label}\"]\n", self.boxes);
        self.boxes
    }

    fn link(&mut self, from: usize, arrow: &str, label: &str, to: usize) {
        self.text += &format!("    n{from} {arrow}|\"{}\"| n{to}\n", escape(label));
    }

    fn follow<'a>(
        &mut self,
        from: usize,
        label: &str,
        lines: impl IntoIterator<Item = &'a str>,
    ) -> usize {
        let to = self.add(lines);
        self.link(from, "-->", label, to);
        to
    }
}

/// Writes all but plain characters as Mermaid's entity codes, so that text cannot end its label.
fn escape(text: &str) -> String {
    let text = printable_line(text);
    let mut characters = text.chars();
    let mut label = mermaid_label(&characters.by_ref().take(LONGEST_LINE).collect::<String>());
    // Mermaid rejects an empty label.
    if characters.next().is_some() || label.is_empty() {
        label.push('…');
    }
    label
}
