// What a validation finds.

/** One result of SHACL. A term is its IRI, its lexical form, or `_:` and a label. */
export interface ValidationResultEntry {
  readonly message: string;
  readonly sourceConstraintComponent?: string;
  readonly sourceShape?: string;
  readonly focusNode?: string;
  readonly path?: string;
  readonly value?: string;
  readonly valueDatatype?: string;
  readonly valueLanguage?: string;
  readonly severity?: string;
  /** The results of the shapes that this one's constraint refers to. */
  readonly details?: readonly ValidationResultEntry[];
  /** In place of the terms, if the message is JSON: where the fault is, as a JSON Pointer. */
  readonly pointer?: string;
}

/** A verdict, with results that say why if it is no. */
export interface ValidationReport {
  readonly conforms: boolean;
  readonly results: readonly ValidationResultEntry[];
}

/** The report of plain SHACL. */
export interface ShaclReport extends ValidationReport {
  /** How many nodes the shapes selected. With none, anything conforms. */
  readonly focusNodes: number;
  readonly checksNotRun: number;
  /** What was left out or let pass, a sentence each. */
  readonly warnings: readonly string[];
}
