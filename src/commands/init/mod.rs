//! `symbolon init`.

pub(super) mod import;
mod mcp;
mod openapi;
mod pizzeria;
mod pod;
mod report;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use symbolon_gateway::Origin;
use symbolon_solid::Target;

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write. No file in it is ever replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Write an agent for this Solid pod, in place of the example. It starts read-only and private
    #[arg(long, value_name = "URL", value_parser = pod::root, group = "source")]
    pod: Option<Target>,

    #[command(flatten)]
    login: pod::LoginFlags,

    #[command(flatten)]
    openapi: openapi::Flags,

    #[command(flatten)]
    mcp: mcp::Flags,

    /// How to print what was written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The files of a new agent.
struct Template {
    /// Each file's path within the folder, and its content.
    files: Vec<(String, Cow<'static, str>)>,
    /// What to do before the first request.
    next_step: &'static str,
    /// A request that the new agent can answer.
    first_request: String,
}

pub fn run(args: Args) -> Outcome {
    if let Some(origin) = args.openapi.origin(&args.folder)? {
        let imported = import::from_origin(&origin, &args.folder);
        return import::init(imported, &origin, &args.folder, args.format);
    }
    if let Some(server) = args.mcp.server()? {
        // The deployment says where the server is, so `[import]` need not.
        return import::init(mcp::import(server), &Origin::default(), &args.folder, args.format);
    }
    if let Some(root) = &args.pod {
        return pod::init(root, &args.login, &args.folder, args.format);
    }
    let template = pizzeria::template();
    write(&template.files, &args.folder)?;
    print(&template, &args.folder, args.format)
}

fn print(template: &Template, folder: &Path, format: Format) -> Outcome {
    if format == Format::Json {
        output::json(&serde_json::json!({ "folder": folder.to_string_lossy() }))?;
        return Ok(Answer::Yes);
    }
    output::line(format_args!(
        "Wrote an agent to {}. {}:\n\n    symbolon ask --local {} {}",
        folder.display(),
        template.next_step,
        quoted(&folder.to_string_lossy()),
        quoted(&template.first_request),
    ))?;
    Ok(Answer::Yes)
}

fn write(files: &[(String, Cow<'_, str>)], folder: &Path) -> Result<(), Failure> {
    check_absent(files.iter().map(|(name, _)| name.as_str()), folder)?;
    for (name, content) in files {
        let path = folder.join(name);
        create(&path, content).map_err(|error| cannot_write(&path, &error))?;
    }
    Ok(())
}

/// This comes first, so that a clash leaves no half-written folder.
fn check_absent<'a>(names: impl Iterator<Item = &'a str>, folder: &Path) -> Result<(), Failure> {
    match names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        Some(path) => {
            let path = path.display();
            Err(Failure::input(format!("{path} already exists, so nothing was written")))
        }
        None => Ok(()),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot write {}: {error}", path.display()))
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    File::create_new(path)?.write_all(content.as_bytes())
}

/// One word of a POSIX shell command.
fn quoted(word: &str) -> Cow<'_, str> {
    if word.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
