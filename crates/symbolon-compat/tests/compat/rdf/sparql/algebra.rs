//! The released API of `symbolon_rdf::sparql::algebra`.

use spargebra::algebra::{Expression, GraphPattern};
use symbolon_rdf::sparql::algebra::{any, operands, parts};

fn functions() {
    let _: fn(&mut Expression) -> Vec<&mut Expression> = operands;
    let _: fn(&mut GraphPattern) -> (Vec<&mut GraphPattern>, Vec<&mut Expression>) = parts;
    fn call_any(query: &mut spargebra::Query, test: impl Fn(&GraphPattern) -> bool) -> bool {
        any(query, test)
    }
}
