//! The flags that `validate` and `service` share.

use symbolon_shacl::{Inference, Options, Severity};

#[derive(clap::Args)]
#[group(id = "validation_flags")]
pub struct Flags {
    /// Read files and shapes that pySHACL reads though the standards forbid them, with warnings
    #[arg(long)]
    lenient: bool,

    /// Run the targets, rules, functions and expressions of SHACL Advanced Features
    #[arg(long)]
    advanced: bool,

    /// Repeat the rules until they add nothing
    #[arg(long, requires = "advanced")]
    iterate_rules: bool,

    /// What to infer before validating: none or rdfs
    #[arg(long, value_name = "REGIME", default_value = "none")]
    inference: Inference,

    /// The least severe result that fails: info, warning or violation
    #[arg(long, value_name = "SEVERITY", default_value = "info")]
    fail_on: Severity,

    /// Fail on any warning, such as that nothing was checked or that a check did not run
    #[arg(long)]
    deny_warnings: bool,
}

impl Flags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.lenient = self.lenient;
        options.advanced = self.advanced;
        options.iterate_rules = self.iterate_rules;
        options.inference = self.inference;
        options.fail_on = self.fail_on;
        options.deny_warnings = self.deny_warnings;
        options
    }
}
