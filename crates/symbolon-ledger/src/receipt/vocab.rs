//! The terms of a receipt.

/// The version of the graph's layout.
pub const VERSION: &str = "1";

/// What a receipt's id follows in its IRI.
pub const ID_PREFIX: &str = "urn:uuid:";

symbolon_rdf::vocabulary! { "urn:symbolon:vocab:":
    RECEIPT = "Receipt",
    ACTION = "action",
    ADMITTED_BY = "admittedBy",
    APPROVAL = "approval",
    APPROVED_BY = "approvedBy",
    CALLER = "caller",
    CAPABILITY = "capability",
    DECIDED_AT = "decidedAt",
    DENIED_BY = "deniedBy",
    DIGEST = "digest",
    DRY_RUN = "dryRun",
    ERROR = "error",
    KEY_ID = "keyId",
    LINEAGE = "lineage",
    MESSAGE_ID = "messageId",
    MODE = "mode",
    NEAREST_RULE = "nearestRule",
    OUTCOME = "outcome",
    POLICY_HASH = "policyHash",
    PROTOCOL_HASH = "protocolHash",
    REASON = "reason",
    RECEIPT_VERSION = "receiptVersion",
    RECEIVED_AT = "receivedAt",
    RECIPIENT = "recipient",
    REFUSED_BY = "refusedBy",
    REMARK = "remark",
    REPLY = "reply",
    REPLY_ATTACHMENT = "replyAttachment",
    REQUEST = "request",
    REQUEST_ATTACHMENT = "requestAttachment",
    RULE = "rule",
    SHOWN = "shown",
    SHOWN_DIGEST = "shownDigest",
    SOURCE = "source",
    TARGET = "target",
    TASK = "task",
    TRANSLATED_BY = "translatedBy",
    WARNING = "warning",
    WORDS = "words",
}
