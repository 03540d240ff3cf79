//! A server's process, which must not outlive the agent.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use symbolon_agent::ServerCommand;

/// How long a server has to end once its stdin is closed, and again once it is signalled.
const GRACE: Duration = Duration::from_millis(500);

/// What any program needs in order to run. The agent's other variables may be secrets.
const DEFAULT_VARIABLES: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "COMSPEC",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"]
};

/// All that is needed to start a server.
pub(super) struct Launch {
    pub command: ServerCommand,
    program: PathBuf,
    arguments: Vec<String>,
    directory: PathBuf,
    environment: Vec<(String, OsString)>,
}

/// A running server. Dropping it waits briefly for it to end, and then ends it.
pub(super) struct Process {
    server: Child,
    watchdog: Option<Child>,
}

pub(super) type Pipes = (ChildStdin, ChildStdout, ChildStderr);

impl Launch {
    /// Splits the command line, and reads the variables that it names.
    pub fn new(command: &ServerCommand, folder: &Path) -> Result<Self, String> {
        let words = shlex::split(&command.line);
        let mut words = words.ok_or("the MCP server's command has an unclosed quote")?.into_iter();
        let program = words.next().ok_or("the MCP server's command is empty")?;
        if program.split_once('=').is_some_and(|(name, _)| is_variable_name(name)) {
            return Err("the MCP server's command starts by setting a variable, but no shell \
                        runs it; export the variable, and name it with --mcp-env"
                .into());
        }
        let directory = folder.join(command.directory.as_deref().unwrap_or(Path::new(".")));
        let directory = std::path::absolute(directory).map_err(|error| error.to_string())?;
        // Platforms differ on what a relative program is relative to.
        let is_path = program.contains(std::path::is_separator);
        let program = if is_path { directory.join(program) } else { program.into() };

        let read = |name: &str| Some((name.to_owned(), std::env::var_os(name)?));
        let mut environment: Vec<_> = DEFAULT_VARIABLES.iter().filter_map(|it| read(it)).collect();
        for name in &command.variables {
            if !is_variable_name(name) {
                // It is not quoted, since it may be a name with its secret.
                return Err("a variable for the MCP server must be given by its name alone".into());
            }
            environment.push(read(name).ok_or_else(|| {
                format!("the environment variable {name}, which the MCP server takes, is not set")
            })?);
        }
        Ok(Self {
            command: command.clone(),
            program,
            arguments: words.collect(),
            directory,
            environment,
        })
    }

    pub fn start(&self) -> Result<(Process, Pipes), String> {
        if !self.directory.is_dir() {
            let directory = self.directory.display();
            return Err(format!("the MCP server's working directory, {directory}, does not exist"));
        }
        self.spawn().map_err(|error| {
            format!("cannot start the MCP server {}: {error}", self.program.display())
        })
    }

    fn spawn(&self) -> io::Result<(Process, Pipes)> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.directory);
        command.env_clear().envs(self.environment.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let watchdog = start_watchdog(&mut command);
        let mut process = match command.spawn() {
            Ok(server) => Process { server, watchdog },
            Err(error) => {
                watchdog.into_iter().for_each(release);
                return Err(error);
            }
        };
        let Child { stdin, stdout, stderr, .. } = &mut process.server;
        match (stdin.take(), stdout.take(), stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((process, (stdin, stdout, stderr))),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }
}

impl Process {
    /// Ends the server at once, and all that it started.
    pub fn kill(&mut self) {
        self.watchdog.take().into_iter().for_each(release);
        // It fails only if the server has already ended.
        let _ = self.server.kill();
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.server.try_wait(), Ok(None))
    }

    fn ends_in_time(&mut self) -> bool {
        let start = Instant::now();
        while !self.has_ended() && start.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(2));
        }
        self.has_ended()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.ends_in_time();
        self.watchdog.take().into_iter().for_each(release);
        if !self.ends_in_time() {
            self.kill();
            self.ends_in_time();
        }
    }
}

/// Starts a process that ends its own process group when its stdin closes, and has the server join
/// that group. This reaches what a launcher such as `npx` starts, and works when the agent is
/// killed outright. Where there is no `/bin/sh`, only the server itself is ended.
#[cfg(unix)]
fn start_watchdog(server: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;

    const SCRIPT: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT]).process_group(0).current_dir("/");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let watchdog =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    server.process_group(watchdog.id().cast_signed());
    Some(watchdog)
}

#[cfg(not(unix))]
fn start_watchdog(_server: &mut Command) -> Option<Child> {
    None
}

/// Sets the watchdog off, and reaps it when it is done.
fn release(mut watchdog: Child) {
    drop(watchdog.stdin.take());
    // Without a thread it is reaped when the agent ends.
    let _ = thread::Builder::new().spawn(move || watchdog.wait());
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
