//! The serde forms of fields whose own types have none.

pub(crate) mod syntax {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use symbolon_rdf::Syntax;

    pub fn serialize<S: Serializer>(syntax: &Syntax, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(syntax.media_type())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Syntax, D::Error> {
        Syntax::from_media_type(&String::deserialize(from)?)
            .ok_or_else(|| Error::custom("not the media type of an RDF syntax"))
    }
}

pub(crate) mod attachment {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use symbolon_agent::Attachment;
    use symbolon_rdf::Limits;

    use crate::parts::{attachment_part, read_attachment};

    pub fn serialize<S: Serializer>(value: &Option<Attachment>, to: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(attachment_part).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Attachment>, D::Error> {
        let part = Option::deserialize(from)?;
        part.map(|part| read_attachment(&part, &Limits::local())).transpose().map_err(Error::custom)
    }
}

pub(crate) mod effect {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use symbolon_agent::Effect;

    use crate::code::{effect_named, ran};

    pub fn serialize<S: Serializer>(effect: &Option<Effect>, to: S) -> Result<S::Ok, S::Error> {
        effect.map(ran).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Effect>, D::Error> {
        Ok(Option::<String>::deserialize(from)?.as_deref().and_then(effect_named))
    }
}
