//! What one way through the rules has learnt of a request.

use std::num::NonZeroU32;

use super::PodVerb;
use crate::Mode;

/// The part that an IRI plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Target,
    Recipient,
    Agent,
    Destination,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Read,
    Create,
    Update,
    Append,
    Delete,
    List,
    Grant,
    Subscribe,
    Query,
    Revoke,
    Pod(PodVerb),
    /// The verb of a protocol.
    Brought,
}

/// A fact about the wording that is judged once the whole request is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Note {
    /// Worded as a polite request, which may end in a question mark.
    Asks,
    QuestionMark,
    /// Worded too loosely for anything but a request that only reads.
    Loose,
    /// The wording fits only if the target is not a container.
    Document,
    /// The thing named may be one of many in the target, as an event is in a calendar.
    Entry,
    /// The thing named is a picture, which the target may be or may hold.
    Picture,
    /// The wording suggests a container. With any other target the reading is a guess.
    Folder,
    /// The wording suggests a document. With a container the reading is a guess.
    File,
    /// The request speaks of something in the target.
    Within,
    /// "X should be deleted", which with [`Now`](Self::Now) may say that it has been.
    Should,
    Now,
    /// The wording fits only if the target is a container.
    Container,
    /// The destination is a container to put the target in.
    Into,
    /// The word order leaves the roles open, so the IRIs' form must settle them.
    ByForm,
    /// The word order suggests the roles, and the IRIs' form may overrule it.
    ByOrder,
    /// The words speak of access, as a grant's must.
    Access,
    /// It says what the request is for, which could imply a mode.
    Purpose,
    /// Of a WebID the verb would mean something else, as "remove" would.
    Impersonal,
    /// The modes are named here, which can happen only once.
    Modes,
    /// The text to store or to find is given here, which can happen only once.
    Text,
}

/// What a rule asserts when it is passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Verb(Verb),
    Give(Mode),
    Withhold(Mode),
    Note(Note),
    /// Makes the reading a guess, and adds to its cost.
    Cost(u8),
}

impl Tag {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix('{')?.strip_suffix('}')?;
        if let Some(mode) = name.strip_prefix('+') {
            return Mode::from_name(mode).map(Self::Give);
        }
        if let Some(mode) = name.strip_prefix('-') {
            return Mode::from_name(mode).map(Self::Withhold);
        }
        if let Some(verb) = name.strip_prefix("pod-") {
            return PodVerb::named(verb).map(|verb| Self::Verb(Verb::Pod(verb)));
        }
        Some(match name {
            "read" => Self::Verb(Verb::Read),
            "create" => Self::Verb(Verb::Create),
            "update" => Self::Verb(Verb::Update),
            "append" => Self::Verb(Verb::Append),
            "delete" => Self::Verb(Verb::Delete),
            "list" => Self::Verb(Verb::List),
            "grant" => Self::Verb(Verb::Grant),
            "subscribe" => Self::Verb(Verb::Subscribe),
            "query" => Self::Verb(Verb::Query),
            "revoke" => Self::Verb(Verb::Revoke),
            "brought" => Self::Verb(Verb::Brought),
            "asks" => Self::Note(Note::Asks),
            "question-mark" => Self::Note(Note::QuestionMark),
            "loose" => Self::Note(Note::Loose),
            "document" => Self::Note(Note::Document),
            "entry" => Self::Note(Note::Entry),
            "picture" => Self::Note(Note::Picture),
            "should" => Self::Note(Note::Should),
            "now" => Self::Note(Note::Now),
            "container" => Self::Note(Note::Container),
            "into" => Self::Note(Note::Into),
            "by-form" => Self::Note(Note::ByForm),
            "purpose" => Self::Note(Note::Purpose),
            "impersonal" => Self::Note(Note::Impersonal),
            "folder" => Self::Note(Note::Folder),
            "file" => Self::Note(Note::File),
            "within" => Self::Note(Note::Within),
            "by-order" => Self::Note(Note::ByOrder),
            "access" => Self::Note(Note::Access),
            "text" => Self::Note(Note::Text),
            "guess" => Self::Cost(1),
            "rare" => Self::Cost(8),
            "modes" => Self::Note(Note::Modes),
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Frame {
    pub verb: Option<Verb>,
    /// For each role, the position of the token that fills it, counted from 1.
    roles: [Option<NonZeroU32>; 4],
    given: u8,
    withheld: u8,
    notes: u32,
}

impl Frame {
    /// None if the role is already filled.
    pub fn filled(mut self, role: Role, token: usize) -> Option<Self> {
        let position = NonZeroU32::new(u32::try_from(token + 1).ok()?)?;
        let earlier = self.roles[role as usize].replace(position);
        earlier.is_none().then_some(self)
    }

    /// None if it names a second action, or the modes or the text a second time.
    pub fn tagged(mut self, tag: Tag) -> Option<Self> {
        match tag {
            Tag::Verb(verb) if *self.verb.get_or_insert(verb) != verb => return None,
            Tag::Verb(_) | Tag::Cost(_) => {}
            Tag::Give(mode) => self.given |= 1 << mode as u8,
            Tag::Withhold(mode) => self.withheld |= 1 << mode as u8,
            Tag::Note(note @ (Note::Modes | Note::Text)) if self.has(note) => return None,
            Tag::Note(note) => self.notes |= 1 << note as u8,
        }
        Some(self)
    }

    pub fn token(self, role: Role) -> Option<usize> {
        self.roles[role as usize].map(|position| position.get() as usize - 1)
    }

    pub fn has(self, note: Note) -> bool {
        self.notes >> note as u8 & 1 == 1
    }

    pub fn gives(self, mode: Mode) -> bool {
        self.given >> mode as u8 & 1 == 1
    }

    pub fn modes(self) -> impl Iterator<Item = Mode> {
        Mode::ALL.into_iter().filter(move |&mode| self.gives(mode))
    }

    pub fn names_modes(self) -> bool {
        self.given | self.withheld != 0
    }

    /// Whether the modes given respect those withheld. Write includes Append, and Control lets
    /// its holder take the rest.
    pub fn modes_agree(self) -> bool {
        let withholds_append = self.withheld >> Mode::Append as u8 & 1 == 1;
        let leaks = self.given & self.withheld != 0
            || self.gives(Mode::Control)
            || (self.gives(Mode::Write) && withholds_append);
        self.withheld == 0 || (self.given != 0 && !leaks)
    }

    /// Whether both make the same intent.
    pub fn means_the_same(self, other: Self) -> bool {
        (self.verb, self.roles, self.given) == (other.verb, other.roles, other.given)
    }
}
