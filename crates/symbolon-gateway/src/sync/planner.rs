//! Deciding, for each operation, what is written and what is kept.

use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::analysis::{Verdict, diff};
use symbolon_rdf::Limits;

use super::architecture::{Architecture, Part};
use super::files::Files;
use super::lock::{Entry, LOCK_FILE, Lock};
use super::{Difference, DifferenceKind, Plan, SyncError};
use crate::{ARCHITECTURE_FILE, Import, Operation, PROTOCOLS_DIRECTORY};

struct Planner<'a> {
    files: Files,
    architecture: Architecture<'a>,
    limits: &'a Limits,
}

pub(super) fn plan(
    files: Files,
    mut lock: Lock,
    import: &Import,
    limits: &Limits,
) -> Result<Plan, SyncError> {
    let current = files.graph(ARCHITECTURE_FILE)?;
    let architecture = Architecture::new(&import.namespace, current, import.architecture());
    let mut planner = Planner { files, architecture, limits };
    let (mut source, mut differences) = (Lock::of(import).operations, Vec::new());

    // These come first, since some disks take a new name that differs in case for the same file.
    for (name, entry) in lock.operations.extract_if(.., |name, _| !source.contains_key(name)) {
        let mut removal = planner.remove(&name, &entry)?;
        let skipped = import.skipped.iter().filter(|skipped| skipped.name == name);
        removal.notes.extend(skipped.map(|it| format!("It cannot be imported: {}", it.reason)));
        differences.push(removal);
        lock.removed.insert(name);
    }
    for operation in &import.operations {
        let Some((name, new)) = source.remove_entry(&operation.name) else { continue };
        match lock.operations.get_mut(&name) {
            // The operator has taken it out of the model.
            Some(_) if !planner.architecture.has(&name) => {}
            Some(old) if old.has_source_of(&new) && planner.files.exists(&old.file) => {}
            Some(old) => differences.push(planner.change(operation, old, new)?),
            None => {
                differences.push(planner.add(operation, &new)?);
                lock.removed.remove(&name);
                lock.operations.insert(name, new);
            }
        }
    }

    let Planner { mut files, architecture, .. } = planner;
    if let Some(graph) = architecture.updated() {
        files.write(ARCHITECTURE_FILE, import.architecture_file(&graph).content);
    }
    // It comes last, so that a sync which is interrupted can be run again.
    if !differences.is_empty() {
        files.write(LOCK_FILE, lock.text());
    }
    differences.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(Plan { differences, files })
}

impl Planner<'_> {
    fn add(&mut self, operation: &Operation, new: &Entry) -> Result<Difference, SyncError> {
        let there = self.files.protocol(&new.file, self.limits)?;
        if there.is_some_and(|(it, _)| it != operation.protocol)
            && !self.files.is_deleted(&new.file)
        {
            let why = "a new operation needs this file's name; rename the file";
            return Err(self.files.error(&new.file, why));
        }
        self.files.write(&new.file, operation.protocol.to_turtle());
        self.architecture.replace(&operation.name, Part::Whole);
        let addition = Difference::new(&operation.name, DifferenceKind::Added);
        Ok(Difference { pins: vec![new.pin], ..addition })
    }

    fn remove(&mut self, name: &str, old: &Entry) -> Result<Difference, SyncError> {
        let mut removal = Difference::new(name, DifferenceKind::Removed);
        if let Some((served, bytes)) = self.files.protocol(&old.file, self.limits)? {
            removal.old_pin = Some(*served.hash());
            // A protocol that no capability names would stop the agent from starting.
            if *served.hash() != old.pin {
                let aside = format!("{}.removed", old.file);
                self.files.write(&aside, bytes);
                removal.notes.push(format!("The protocol that you edited is kept as {aside}."));
            }
        }
        old.previous.iter().chain([&old.file]).for_each(|file| self.files.delete(file));
        self.architecture.replace(name, Part::Whole);
        Ok(removal)
    }

    fn change(
        &mut self,
        operation: &Operation,
        entry: &mut Entry,
        new: Entry,
    ) -> Result<Difference, SyncError> {
        let (name, protocol, file) = (&operation.name, &operation.protocol, entry.file.clone());
        let mut change = Difference::new(name, DifferenceKind::Changed);
        let served = self.files.protocol(&file, self.limits)?;
        change.old_pin = served.as_ref().map(|(served, _)| *served.hash());
        change.diff = served.as_ref().map(|(served, _)| diff(served, protocol, self.limits));
        let is_compatible = change.verdict() == Verdict::Compatible;
        let is_called_alike =
            entry.read_only == new.read_only && self.architecture.has_same_address(name);
        let offer = format!("{file}.new");
        let mut previous = Vec::new();

        match served {
            Some((served, _)) if served == *protocol => change.pins.push(new.pin),
            Some((served, _)) if *served.hash() != entry.pin => {
                change.pins.push(*served.hash());
                let is_merged = entry.offered == Some(new.pin) && !self.files.exists(&offer);
                if !(is_compatible || is_merged || entry.pin == new.pin) {
                    self.files.write(&offer, protocol.to_turtle());
                    (entry.offered, change.is_conflict) = (Some(new.pin), true);
                    change.notes.push(format!(
                        "You edited {file}, so it is left as it was. Merge {offer} into it, \
                         delete {offer}, and sync again."
                    ));
                    return Ok(change);
                }
                change.notes.push(format!(
                    "You edited {file}, so it is kept. To take the service's version, delete it \
                     and sync again."
                ));
            }
            served => {
                change.pins.push(new.pin);
                match served {
                    Some((served, bytes)) if is_compatible && is_called_alike => {
                        let kept = previous_file(&file, &served);
                        self.files.write(&kept, bytes);
                        change.pins.push(*served.hash());
                        previous.push(kept);
                    }
                    Some(_) => {}
                    None => change.notes.push(format!("{file} was missing.")),
                }
                self.files.write(&file, protocol.to_turtle());
                self.architecture.replace(name, Part::Texts);
            }
        }

        for kept in std::mem::take(&mut entry.previous) {
            let Some((older, _)) = self.files.protocol(&kept, self.limits)? else { continue };
            let holds = || diff(&older, protocol, self.limits).verdict == Verdict::Compatible;
            if is_called_alike && !change.pins.contains(older.hash()) && holds() {
                change.pins.push(*older.hash());
                previous.push(kept);
            } else if !previous.contains(&kept) {
                self.files.delete(&kept);
            }
        }
        if entry.offered.is_some() {
            self.files.delete(&offer);
        }
        if entry.access != new.access {
            if !self.architecture.has_same_address(name) {
                change.notes.push("Its method or its path has changed.".into());
            }
            self.architecture.replace(name, Part::Access);
        }
        if entry.read_only != new.read_only {
            change.is_no_longer_read_only = entry.read_only;
            let now = if new.read_only { "now" } else { "no longer" };
            change.notes.push(format!("It is {now} read-only."));
            self.architecture.replace(name, Part::ReadOnly);
        }
        *entry = Entry { file, previous, ..new };
        Ok(change)
    }
}

/// A directory's own protocols are preferred to those in a directory below it.
fn previous_file(file: &str, protocol: &PinnedProtocol) -> String {
    let name = file.rsplit('/').next().unwrap_or(file);
    let hash: String = protocol.hash().to_hex().chars().take(12).collect();
    format!("{PROTOCOLS_DIRECTORY}/previous/{}.{hash}.ttl", name.trim_end_matches(".ttl"))
}
