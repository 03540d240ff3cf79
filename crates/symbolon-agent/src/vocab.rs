//! The terms that models and lineage are written in.

use symbolon_rdf::Prefixes;

/// The Executable Semantic Knowledge Architecture.
pub mod eska {
    symbolon_rdf::vocabulary! { "https://w3id.org/eska#":
        APPLICABILITY_CONDITION = "ApplicabilityCondition",
        DEPLOYMENT_ENVIRONMENT = "DeploymentEnvironment",
        DISCOVERY_ARTIFACT = "DiscoveryArtifact",
        EXECUTABLE_SEMANTIC_KNOWLEDGE_ARTIFACT = "ExecutableSemanticKnowledgeArtifact",
        EXECUTION = "Execution",
        HTTP_ACCESS_BINDING = "HTTPAccessBinding",
        HTTP_DEPLOYMENT_BINDING = "HTTPDeploymentBinding",
        KNOWLEDGE_AGENT = "KnowledgeAgent",
        KNOWLEDGE_SERVICE = "KnowledgeService",
        RESULT = "Result",
        SEMANTIC_CAPABILITY = "SemanticCapability",
        SEMANTIC_INVOCATION_ADAPTER = "SemanticInvocationAdapter",
        SEMANTIC_MODEL = "SemanticModel",
        SERVICE_DEPLOYMENT = "ServiceDeployment",
        SERVICE_OPERATION = "ServiceOperation",
        VERIFICATION = "Verification",
        BASE_URL = "baseURL",
        CAPABILITY_FIELD = "capabilityField",
        DEPLOYS_SERVICE = "deploysService",
        EXAMPLE_INPUT = "exampleInput",
        EXECUTES_CAPABILITY = "executesCapability",
        EXPOSES_CAPABILITY = "exposesCapability",
        GENERATES_RESULT = "generatesResult",
        HAS_ACCESS_BINDING = "hasAccessBinding",
        HAS_DEPLOYMENT_BINDING = "hasDeploymentBinding",
        HAS_OPERATION = "hasOperation",
        HTTP_METHOD = "httpMethod",
        IN_ENVIRONMENT = "inEnvironment",
        INPUT_TYPE = "inputType",
        MEDIA_TYPE = "mediaType",
        OUTPUT_TYPE = "outputType",
        PATH = "path",
        PRODUCES_RELATION = "producesRelation",
        REALIZES_CAPABILITY = "realizesCapability",
        RELATION_FIELD = "relationField",
        REQUEST_FIELD = "requestField",
        REQUIRES_CONDITION = "requiresCondition",
        RESULT_FIELD = "resultField",
        SUBJECT = "subject",
        SUPPORTS_INPUT_TYPE = "supportsInputType",
        SUPPORTS_OUTPUT_TYPE = "supportsOutputType",
        SUPPORTS_RELATION = "supportsRelation",
        TARGETS_CAPABILITY = "targetsCapability",
        USES_DISCOVERY_ARTIFACT = "usesDiscoveryArtifact",
        USES_EXECUTABLE_ARTIFACT = "usesExecutableArtifact",
        USES_INVOCATION_ADAPTER = "usesInvocationAdapter",
        USES_SEMANTIC_MODEL = "usesSemanticModel",
        VERIFIES_EXECUTION = "verifiesExecution",
        VERIFIES_RESULT = "verifiesResult",
    }
}

/// What Symbolon adds to models and lineage.
pub mod symbolon {
    symbolon_rdf::vocabulary! { "urn:symbolon:vocab:":
        /// An access binding whose service is a Solid pod.
        SOLID_ACCESS_BINDING = "SolidAccessBinding",
        /// An access binding that is an operation of an OpenAPI document.
        OPEN_API_ACCESS_BINDING = "OpenApiAccessBinding",
        /// An access binding that is a tool of an MCP server.
        MCP_ACCESS_BINDING = "McpAccessBinding",
        /// On an MCP access binding: the tool's name.
        TOOL_NAME = "toolName",
        /// On an MCP access binding: the hash of the tool's definition when it was imported.
        TOOL_DIGEST = "toolDigest",
        /// A deployment binding whose service is a process that the agent starts.
        COMMAND_DEPLOYMENT_BINDING = "CommandDeploymentBinding",
        /// On a command's binding: the command line.
        COMMAND = "command",
        /// On a command's binding: the directory that it runs in.
        WORKING_DIRECTORY = "workingDirectory",
        /// On a command's binding: the name of an environment variable that it is given.
        PASS_VARIABLE = "passVariable",
        /// On a capability: `true` if it changes nothing.
        READ_ONLY = "readOnly",
        /// On a capability: which of its protocols to offer first.
        PREFERRED_PROTOCOL = "preferredProtocol",
        /// On an access binding: the text of the JSON-LD context of a plain JSON service.
        JSON_CONTEXT = "jsonContext",
        /// On a deployment binding: the header that carries a secret.
        SECRET_HEADER = "secretHeader",
        /// On a deployment binding: the environment variable that holds that secret.
        SECRET_VARIABLE = "secretVariable",
        /// On an input, a model or a result: its SHA-256.
        CONTENT_HASH = "contentHash",
        /// On an execution: the service's operation.
        OPERATION = "operation",
        /// On an execution: the URL that was called.
        ENDPOINT = "endpoint",
        /// On an execution: `"succeeded"`, `"failed"` or `"unknown"`.
        OUTCOME = "outcome",
        /// On a failed execution: the error's code.
        ERROR_CODE = "errorCode",
        /// On a failed execution: the error's text.
        ERROR_MESSAGE = "errorMessage",
        /// On a failed execution: whether the action ran, if that is known.
        ACTION_RAN = "actionRan",
        /// On a result: something to know before relying on it.
        WARNING = "warning",
        /// On a verification: whether the service named the capability and relation.
        CONTINUITY_ATTESTED = "continuityAttested",
    }
}

/// The common prefixes, with `eska:` and `symbolon:`.
pub fn prefixes() -> Prefixes {
    Prefixes::common().with("eska", eska::NAMESPACE).with("symbolon", symbolon::NAMESPACE)
}
