//! An invocation for programs, for people and for auditors.

use serde_json::{Value, json};
use symbolon_agent::{Contract, HttpBinding, Interpretation, Lineage, Reply, vocab};
use symbolon_rdf::write;

/// The fields of ESKA's Knowledge Agent, with warnings if there are any.
pub fn json(binding: &HttpBinding, input: &str, found: &Interpretation) -> Value {
    let Contract { agent, operation, adapter, relation, .. } = binding.contract();
    let (capability, http) = (&operation.capability, operation.access.http());
    let deployment = binding.deployment();
    let mut result = found.fields.clone();
    result.insert("adapterKey".into(), adapter.key.as_str().into());
    result.insert("relation".into(), relation.as_str().into());
    if !found.reply.warnings.is_empty() {
        result.insert("warnings".into(), found.reply.warnings.clone().into());
    }
    if !found.reply.attested {
        result.insert("continuityAttested".into(), false.into());
    }
    let mut json = json!({
        "agent": agent.iri.as_str(),
        "targetCapability": capability.iri.as_str(),
        "adapter": { "iri": adapter.iri.as_str(), "key": adapter.key },
        "discovery": {
            "service": operation.service.as_str(),
            "operation": operation.iri.as_str(),
            "accessBinding": operation.binding.as_str(),
            "method": http.map(|http| http.method.as_str()),
            "path": http.map(|http| &http.path),
            "mediaType": http.map(|http| &http.media_type),
            "inputType": capability.input_type.as_str(),
            "outputType": capability.output_type.as_str(),
            "relation": relation.as_str(),
        },
        "deployment": {
            "deployment": deployment.iri.as_str(),
            "deploymentIdentifier": deployment.identifier,
            "environment": deployment.environment.as_str(),
            "environmentIdentifier": deployment.environment_identifier,
            "binding": deployment.binding.as_str(),
            "baseURL": deployment.written_base_url,
        },
        "invocation": { "endpoint": binding.endpoint(), "input": input },
        "semanticResult": result,
    });
    json.sort_all_objects();
    json
}

pub fn text(binding: &HttpBinding, reply: &Reply) -> String {
    let Contract { operation, adapter, .. } = binding.contract();
    let continuity = if reply.attested { "confirmed" } else { "not attested" };
    let mut lines = vec![
        format!("service     {}", operation.service.as_str()),
        format!("adapter     {}", adapter.key),
        format!("endpoint    {}", binding.endpoint()),
        format!("continuity  {continuity}"),
        format!("\n{}", reply.summary),
    ];
    lines.extend(reply.values.iter().map(|value| format!("  {}", value.as_str())));
    // The report of data that conforms says no more than the summary.
    if let Some(attachment) = reply.attachment.as_ref().filter(|_| reply.conforms != Some(true)) {
        lines.push(format!("\n{}", String::from_utf8_lossy(attachment.bytes()).trim_end()));
    }
    lines.join("\n")
}

pub fn lineage(lineage: &Lineage) -> String {
    write::turtle(&lineage.triples().into_iter().collect(), &vocab::prefixes())
}
