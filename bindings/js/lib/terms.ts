// The RDF/JS data model, for the quads that the package gives out.

import type * as RDF from "@rdfjs/types";

class Term<Type extends "NamedNode" | "BlankNode" | "DefaultGraph", Value extends string = string> {
  constructor(
    readonly termType: Type,
    readonly value: Value,
  ) {}

  equals(other: RDF.Term | null | undefined): boolean {
    return other?.termType === this.termType && other.value === this.value;
  }
}

class Literal implements RDF.Literal {
  readonly termType = "Literal";

  constructor(
    readonly value: string,
    readonly language: string,
    readonly datatype: RDF.NamedNode,
  ) {}

  equals(other: RDF.Term | null | undefined): boolean {
    const hasText = other?.termType === "Literal" && other.value === this.value;
    return hasText && other.language === this.language && !other.direction && this.datatype.equals(other.datatype);
  }
}

const DEFAULT_GRAPH = new Term("DefaultGraph", "" as const);

class Quad implements RDF.Quad {
  readonly termType = "Quad";
  readonly value = "";
  readonly graph = DEFAULT_GRAPH;

  constructor(
    readonly subject: RDF.Quad_Subject,
    readonly predicate: RDF.Quad_Predicate,
    readonly object: RDF.Quad_Object,
  ) {}

  equals(other: RDF.Term | null | undefined): boolean {
    const roles = ["subject", "predicate", "object", "graph"] as const;
    return other?.termType === "Quad" && roles.every((role) => this[role].equals(other[role]));
  }
}

/** A term as it crosses to or from the module. */
export type TermFields = [termType: string, value: string, language: string, datatype: string];
export type Triple = [TermFields, TermFields, TermFields];

let graphs = 0;

/** The quads of one graph. Its blank nodes are no other graph's, so that the two can be joined. */
export function toQuads(triples: Triple[] | string): RDF.Quad[] {
  const prefix = `symbolon${graphs++}_`;
  const node = ([termType, value]: TermFields): RDF.NamedNode | RDF.BlankNode =>
    termType === "BlankNode" ? new Term(termType, prefix + value) : new Term("NamedNode", value);
  return (typeof triples === "string" ? (JSON.parse(triples) as Triple[]) : triples).map(
    ([subject, predicate, object]) => {
      const [termType, value, language, datatype] = object;
      const last =
        termType === "Literal" ? new Literal(value, language, new Term("NamedNode", datatype)) : node(object);
      return new Quad(node(subject), new Term("NamedNode", predicate[1]), last);
    },
  );
}
