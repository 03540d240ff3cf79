//! `rdf-jsonld-shacl-report`: a graph in, a SHACL validation report out.

use std::collections::HashSet;

use serde_json::Value;
use symbolon_protocol::ReplyData;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Graph, Limits, write};

use super::{Adapter, Input, InputKind, Interpretation, counted, graph};
use crate::model::boolean;
use crate::{CallError, Reply};

pub(super) struct ShaclReport;

impl Adapter for ShaclReport {
    fn takes(&self) -> InputKind {
        InputKind::Graph
    }

    fn encode(&self, input: Input<'_>, _: &Limits) -> Result<Value, CallError> {
        Ok(write::expanded_json_ld_value(input.graph()?))
    }

    fn sends_json_ld(&self) -> bool {
        true
    }

    fn decode(&self, result: Value, limits: &Limits) -> Result<Interpretation, CallError> {
        let report = graph::from_json_ld(&result, limits)?;
        let (conforms, results) = verdict(&report)
            .map_err(|fault| CallError::bad_reply(format!("the service's report {fault}")))?;
        let summary = if conforms {
            "The data conforms.".to_owned()
        } else {
            format!("The data does not conform: {}.", counted(results, "validation result"))
        };
        let mut reply = Reply::new(summary).with_attachment(graph::attachment(&report));
        reply.conforms = Some(conforms);
        let root = report.subjects_of(rdf::TYPE, sh::VALIDATION_REPORT).next();
        if let Some(root) = root.map(TermRef::into_owned) {
            reply = reply.with_data(ReplyData::new(report).about(root));
        }
        Ok(Interpretation::new(reply)
            .with_field("conforms", conforms)
            .with_field("validationResultCount", results)
            .with_field("report", result))
    }
}

/// The verdict and the number of results. In SHACL, data conforms exactly when there are none.
fn verdict(graph: &Graph) -> Result<(bool, usize), String> {
    let reports: Vec<_> = graph.subjects_of(rdf::TYPE, sh::VALIDATION_REPORT).collect();
    let [report] = reports[..] else {
        return Err(format!("has {} sh:ValidationReport nodes, not one", reports.len()));
    };
    let stated: Vec<_> = graph.objects_of(report, sh::CONFORMS).collect();
    let conforms = match stated[..] {
        [] => return Err("has no sh:conforms".into()),
        [value] => boolean(value)
            .ok_or_else(|| format!("has sh:conforms {value}, which is not a boolean"))?,
        _ => return Err("contradicts itself: it has several values for sh:conforms".into()),
    };
    let results: HashSet<TermRef<'_>> = graph
        .subjects_of(rdf::TYPE, sh::VALIDATION_RESULT)
        .chain(graph.objects_of(report, sh::RESULT))
        .collect();
    if conforms != results.is_empty() {
        let results = counted(results.len(), "validation result");
        return Err(format!("contradicts itself: sh:conforms is {conforms} beside {results}"));
    }
    Ok((conforms, results.len()))
}
