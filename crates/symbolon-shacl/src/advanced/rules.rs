//! Reads rules, and puts them in order.

use symbolon_rdf::vocab::sh;

use super::expressions::Nesting;
use super::{Body, Rule};
use crate::ShapesFault;
use crate::compile::{Setting, ShapeReader};
use crate::sparql::{Role, Usage};
use crate::vocabulary::af;

impl ShapeReader<'_> {
    /// The active rules: by the `sh:order` of their shapes, then by their own, then as written.
    pub(crate) fn rules(&mut self) -> Result<Vec<Rule>, ShapesFault> {
        if !self.source.options.advanced {
            return Ok(Vec::new());
        }
        let mut rules = Vec::new();
        let settings = Vec::from_iter(self.source.uses(af::RULE));
        for of_one_shape in settings.chunk_by(|a, b| a.shape == b.shape) {
            // A shape may be mentioned long before it is described.
            let written_at = of_one_shape[0].value;
            for &setting in of_one_shape {
                let shape = self.shape_id(Setting { value: setting.shape, ..setting })?;
                match self.rule(setting) {
                    Ok(rule) => rules.extend(rule.map(|(order, rule)| (order, written_at, rule))),
                    Err(fault) => {
                        let body = Body::IllFormed(self.source.defer(fault)?.into());
                        rules.push((
                            [0.0; 2],
                            written_at,
                            Rule { shape, conditions: Vec::new(), body },
                        ));
                    }
                }
            }
        }
        rules.sort_by(|(a, a_at, _), (b, b_at, _)| {
            a[0].total_cmp(&b[0]).then(a_at.cmp(b_at)).then(a[1].total_cmp(&b[1]))
        });
        Ok(rules.into_iter().map(|(.., rule)| rule).collect())
    }

    /// The rule with the order of its shape and its own, unless it does not run.
    fn rule(&mut self, setting: Setting) -> Result<Option<([f64; 2], Rule)>, ShapesFault> {
        let Setting { shape, value: node, .. } = setting;
        if self.switch(node, sh::DEACTIVATED)? {
            return Ok(None);
        }
        if self.source.has(node, af::JS_FUNCTION_NAME) {
            self.source.skip(shape, "has a rule in JavaScript, which this validator cannot run");
            return Ok(None);
        }
        let mut conditions = Vec::new();
        for condition in self.source.all(node, af::CONDITION) {
            match self.source.is_list(condition.value) {
                true => conditions.extend(self.shape_ids(condition)?),
                false => conditions.push(self.shape_id(condition)?),
            }
        }
        let order = [shape, node].map(|node| self.source.order(node));
        let [of_shape, own] = order.map(|order| order.map(Option::unwrap_or_default));
        let body = self.body(setting)?;
        let shape = self.shape_id(Setting { value: shape, ..setting })?;
        Ok(Some(([of_shape?, own?], Rule { shape, conditions, body })))
    }

    fn body(&mut self, setting: Setting) -> Result<Body, ShapesFault> {
        let Setting { shape, value: node, .. } = setting;
        let is_triple_rule = self.source.has(node, af::SUBJECT);
        if is_triple_rule == self.source.has(node, af::CONSTRUCT) {
            let cause =
                "a rule needs either sh:construct, or sh:subject, sh:predicate and sh:object";
            return Err(self.source.ill_formed_at(shape, setting, cause));
        }
        if is_triple_rule {
            let [subject, predicate, object] =
                [af::SUBJECT, af::PREDICATE, af::OBJECT].map(|part| {
                    self.expression(
                        self.source.exactly_one(node, part)?,
                        &mut Nesting::within(shape),
                    )
                });
            return Ok(Body::Triple(Box::new([subject?, predicate?, object?])));
        }
        let queries = self.source.all(node, af::CONSTRUCT).map(|text| {
            let usage = Usage { owner: shape, text, role: Role::Rule, path: None };
            self.queries.compile(&mut self.source, &usage, Vec::new())
        });
        Ok(Body::Construct(queries.collect::<Result<_, _>>()?))
    }
}
