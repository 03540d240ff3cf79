//! The JSON forms of a message. The schema, the lifting and the lowering are all read from them.

use foldhash::HashMap;
use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;

use super::keys::make_portable;
use super::scalar::{Scalar, local_name};
use crate::analysis::Bounded;
use crate::analysis::case::{Case, Demand, Slot};
use crate::analysis::model::Model;
use crate::analysis::rules::{Place, action_of};
use crate::analysis::targets::Selection;
use crate::analysis::values::Kinds;
use crate::vocab::{a2a, schema};
use crate::{Action, PinnedProtocol};

/// The member that names a node.
pub(super) const ID: &str = "id";

#[derive(Debug, Clone, Default)]
pub(crate) struct Forms {
    pub(super) objects: Vec<Object>,
    /// The alternatives for a whole message.
    pub(super) roots: Vec<Form>,
}

#[derive(Debug, Clone)]
pub(super) enum Form {
    Scalar(Scalar),
    /// An index into [`Forms::objects`], so that a form can hold itself.
    Object(usize),
}

/// A node and, for an intent, its action.
#[derive(Debug, Clone, Default)]
pub(super) struct Object {
    pub naming: Naming,
    /// How its action is named, if it is an intent.
    pub action: Option<Naming>,
    /// Values that the shapes dictate, which the JSON need not repeat.
    pub fixed: Vec<(Link, Term)>,
    pub fields: Vec<Field>,
}

/// Where a node's identity comes from.
#[derive(Debug, Clone, Default)]
pub(super) enum Naming {
    #[default]
    Blank,
    /// From the request's content.
    Minted,
    Fixed(NamedNode),
    /// From the member [`ID`].
    Given(Scalar),
}

/// A predicate, and whether its subject is the object's action.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Link {
    pub predicate: NamedNode,
    pub of_action: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub key: String,
    /// The key that release 0.1.0 gave it, if that was another. It is still read.
    pub alias: Option<String>,
    pub link: Link,
    pub min: u64,
    pub max: Option<u64>,
    pub forms: Vec<Form>,
    /// Whether it tells this object from the alternatives.
    pub is_tag: bool,
    pub title: Option<String>,
    pub description: Option<String>,
}

impl Field {
    pub fn is_list(&self) -> bool {
        self.max != Some(1) || matches!(self.link.predicate.as_ref(), a2a::MODE | a2a::PARAMETER)
    }

    /// Whether it may have this many values.
    pub fn allows(&self, count: usize) -> bool {
        (self.min..=self.max.unwrap_or(u64::MAX)).contains(&(count as u64))
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        [&self.key].into_iter().chain(&self.alias)
    }
}

impl Forms {
    pub fn of_requests(protocol: &PinnedProtocol, limits: &Limits) -> Bounded<Self> {
        let model = Model::new(protocol, protocol.request_gate(), limits);
        Self::of(&model, model.intended_roots(protocol))
    }

    /// There are none for the built-in envelope, which has only its results to give, nor for a
    /// protocol from JSON Schema, whose JSON travels beside the envelope.
    pub fn of_replies(protocol: &PinnedProtocol, limits: &Limits) -> Bounded<Self> {
        if !protocol.has_response_shapes() || protocol.is_from_json_schema() {
            return Ok(Self::default());
        }
        let model = Model::new(protocol, protocol.reply_gate(), limits);
        Self::of(&model, model.roots().collect())
    }

    /// The members of every alternative for a whole message.
    pub(super) fn root_fields(&self) -> impl Iterator<Item = &Field> {
        self.roots.iter().flat_map(|root| match *root {
            Form::Object(index) => &self.objects[index].fields[..],
            Form::Scalar(_) => &[],
        })
    }

    fn of<'s>(model: &Model<'s>, roots: Vec<Selection<'s>>) -> Bounded<Self> {
        let mut builder =
            Builder { model, objects: Vec::new(), known: HashMap::default(), pending: Vec::new() };
        let mut plans = Vec::new();
        for root in roots {
            for case in model.possible_cases(&root.demand, root.place)? {
                let plan =
                    Plan { case, place: root.place, action: None, is_root: true, tagged: false };
                if root.place == Place::Intent {
                    let each = plan.case.slot_or_default(a2a::ACTION).sole_value();
                    let actions = model.possible_cases(&each, Place::Action)?.into_iter();
                    plans.extend(
                        actions.map(|action| Plan { action: Some(action), ..plan.clone() }),
                    );
                } else {
                    plans.push(plan);
                }
            }
        }
        let roots = builder.reserve(plans);
        while let Some((index, plan)) = builder.pending.pop() {
            builder.objects[index] = builder.object(&plan)?;
        }
        Ok(Self { objects: builder.objects, roots })
    }
}

/// An object whose fields are still to be worked out.
#[derive(Clone)]
struct Plan<'s> {
    case: Case<'s>,
    place: Place,
    action: Option<Case<'s>>,
    is_root: bool,
    /// Whether an alternative has another type, so that the JSON must say which is meant.
    tagged: bool,
}

impl Plan<'_> {
    fn types(&self) -> &[Term] {
        self.action.as_ref().unwrap_or(&self.case).types()
    }
}

struct Builder<'m, 's> {
    model: &'m Model<'s>,
    objects: Vec<Object>,
    known: HashMap<(Demand<'s>, Place), Vec<Form>>,
    pending: Vec<(usize, Plan<'s>)>,
}

impl<'s> Builder<'_, 's> {
    fn reserve(&mut self, plans: Vec<Plan<'s>>) -> Vec<Form> {
        let tagged = plans.iter().any(|plan| Some(plan.types()) != plans.first().map(Plan::types));
        let reserve = |plan| {
            self.pending.push((self.objects.len(), Plan { tagged, ..plan }));
            self.objects.push(Object::default());
            Form::Object(self.objects.len() - 1)
        };
        plans.into_iter().map(reserve).collect()
    }

    fn forms(&mut self, demand: Demand<'s>, place: Place) -> Bounded<Vec<Form>> {
        let key = (demand, place);
        if !self.known.contains_key(&key) {
            let is_object = |case: &Case<'_>| {
                case.values.kinds == Kinds::BLANK
                    || case.values.kinds != Kinds::LITERAL && case.slots.values().any(is_asked_for)
                    || place == Place::Parameter
            };
            let (objects, scalars): (Vec<_>, Vec<_>) =
                self.model.possible_cases(&key.0, place)?.into_iter().partition(is_object);
            let plan = |case| Plan { case, place, action: None, is_root: false, tagged: false };
            let mut forms = self.reserve(objects.into_iter().map(plan).collect());
            forms.extend(scalars.iter().map(|case| Form::Scalar(Scalar::of(case))));
            self.known.insert(key.clone(), forms);
        }
        let forms = self.known.get(&key).cloned().unwrap_or_default();
        self.model.budget().spend(32 * forms.len() as u64)?;
        Ok(forms)
    }

    fn object(&mut self, plan: &Plan<'s>) -> Bounded<Object> {
        let mut object = Object { naming: naming(&plan.case, plan.is_root), ..Object::default() };
        if let Some(action) = &plan.action {
            let blank = action.values.kinds.includes(Kinds::BLANK);
            object.action = Some(if blank { Naming::Blank } else { Naming::Minted });
            let known = action_of(action);
            let required = plan.tagged || known.is_none();
            object.fields.push(tag("action", true, required, Scalar::action(known.as_ref())));
            self.add_slots(&mut object, &with_offers(action, Place::Action), Place::Action)?;
        } else if plan.tagged
            && let Some(class) = plan.types().first()
        {
            object.fields.push(tag("type", false, true, Scalar::listing([class], local_name)));
        }
        self.add_slots(&mut object, &with_offers(&plan.case, plan.place), plan.place)?;
        make_portable(&mut object.fields);
        Ok(object)
    }

    fn add_slots(&mut self, object: &mut Object, case: &Case<'s>, place: Place) -> Bounded<()> {
        let target = action_of(case).map_or(schema::OBJECT, |action| action.target_predicate());
        for (&predicate, slot) in &case.slots {
            let link =
                Link { predicate: predicate.into_owned(), of_action: place == Place::Action };
            object.fixed.extend(slot.has.iter().map(|term| (link.clone(), term.clone())));
            let name = intent_key(place, predicate, target);
            let is_offered = slot.has.is_empty() && matches!(name, Some("target" | "parameters"));
            let is_structure = matches!(
                (place, predicate),
                (Place::Intent, a2a::ACTION) | (Place::Action, rdf::TYPE)
            );
            if is_structure || slot.max == Some(0) || !(is_asked_for(slot) || is_offered) {
                continue;
            }
            let mut field = self.field(link, slot, place.through(predicate))?;
            for form in &mut field.forms {
                match (form, name) {
                    (Form::Scalar(mode), Some("modes")) => mode.rename_choices(local_name),
                    (Form::Scalar(text), Some("key" | "value")) => text.prefer_text(),
                    _ => {}
                }
            }
            let wanted = name.map_or_else(|| local_name(&predicate.into()), str::to_owned);
            let is_free = |key: &String| {
                (key != ID || !matches!(object.naming, Naming::Given(_)))
                    && object.fields.iter().all(|field| field.key != *key)
            };
            self.model.budget().spend(object.fields.len() as u64)?;
            let others = [self.model.name(predicate), predicate.as_str().to_owned()];
            let mut keys =
                [wanted].into_iter().chain(others).chain([format!("{predicate} of the intent")]);
            field.key = keys.find(is_free).unwrap_or_default();
            object.fields.push(field);
        }
        Ok(())
    }

    fn field(&mut self, link: Link, slot: &Slot<'s>, place: Place) -> Bounded<Field> {
        let mut forms = Vec::new();
        for &(source, _) in &slot.wishes {
            let mut demand = slot.each.clone();
            demand.sources.insert(source);
            forms.extend(self.forms(demand, place)?);
        }
        if slot.wishes.is_empty() || !slot.shapes.is_empty() {
            forms.extend(self.forms(slot.each.clone(), place)?);
        }
        let fixed = slot.has.len() as u64;
        let min = slot.wishes.iter().map(|&(_, count)| count).fold(slot.min, u64::max);
        Ok(Field {
            key: String::new(),
            alias: None,
            link,
            min: min.saturating_sub(fixed),
            max: slot.max.map(|max| max.saturating_sub(fixed)),
            forms,
            is_tag: false,
            title: slot.shapes.iter().find_map(|shape| shape.name()).map(str::to_owned),
            description: slot
                .shapes
                .iter()
                .find_map(|shape| shape.description())
                .map(str::to_owned),
        })
    }
}

/// Whether the sender has a value to give.
fn is_asked_for(slot: &Slot<'_>) -> bool {
    let is_named = !slot.each.sources.is_empty() || !slot.wishes.is_empty();
    slot.max != Some(0) && (slot.min > slot.has.len() as u64 || is_named && slot.has.is_empty())
}

/// Adds the slots that an intent has whether or not a shape names them.
fn with_offers<'s>(case: &Case<'s>, place: Place) -> Case<'s> {
    let mut case = case.clone();
    let offered = match place {
        Place::Intent => Some(a2a::PARAMETER),
        Place::Action => {
            Some(action_of(&case).as_ref().map_or(schema::OBJECT, Action::target_predicate))
        }
        _ => None,
    };
    if let Some(predicate) = offered.filter(|&predicate| case.allows(predicate)) {
        let slot = case.slot(predicate);
        if place == Place::Action {
            slot.at_most(1).of_kind(Kinds::IRI);
        }
    }
    if place == Place::Parameter && case.allows(rdf::TYPE) {
        case.slot(rdf::TYPE).including(a2a::PARAMETER_CLASS);
    }
    case
}

/// The name that an intent's own JSON form has for a predicate.
fn intent_key(
    place: Place,
    predicate: NamedNodeRef<'_>,
    target: NamedNodeRef<'_>,
) -> Option<&'static str> {
    Some(match (place, predicate) {
        (Place::Action, _) if predicate == target => "target",
        (Place::Action, a2a::MODE) => "modes",
        (Place::Intent, a2a::PARAMETER) => "parameters",
        (Place::Parameter, a2a::PARAM_KEY) => "key",
        (Place::Parameter, a2a::PARAM_VALUE) => "value",
        _ => return None,
    })
}

fn naming(case: &Case<'_>, is_root: bool) -> Naming {
    let kinds = case.values.kinds;
    match case.values.only.as_deref() {
        Some([Term::NamedNode(only)]) => Naming::Fixed(only.clone()),
        _ if !kinds.includes(Kinds::IRI) => Naming::Blank,
        None if is_root && case.values.patterns().next().is_none() => Naming::Minted,
        _ if kinds.includes(Kinds::BLANK) && case.values.only.is_none() => Naming::Blank,
        _ => Naming::Given(Scalar::name_of(case)),
    }
}

fn tag(key: &str, of_action: bool, required: bool, form: Scalar) -> Field {
    Field {
        key: key.to_owned(),
        alias: None,
        link: Link { predicate: rdf::TYPE.into_owned(), of_action },
        min: required.into(),
        max: Some(1),
        forms: vec![Form::Scalar(form)],
        is_tag: true,
        title: None,
        description: None,
    }
}
