//! The options that name a translator, for every command that reads words.

use std::sync::Arc;
use std::time::Duration;

use symbolon_protocol::translate::Translator;
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::translator::{Config, OpenAiTranslator};
use url::Url;

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Translator")]
pub struct TranslatorArgs {
    /// An OpenAI-compatible API to ask about words that the grammar does not know
    #[arg(long, value_name = "URL", requires = "model")]
    translator: Option<Url>,

    /// The model that it should use
    #[arg(long, value_name = "NAME", requires = "translator")]
    model: Option<String>,

    /// The variable that holds its key [default: SYMBOLON_TRANSLATOR_KEY]
    #[arg(long, value_name = "VARIABLE", requires = "translator")]
    translator_key_env: Option<String>,

    /// How long one translation may take [default: 60s]
    #[arg(long, value_name = "TIME", requires = "translator", value_parser = humantime::parse_duration)]
    translator_timeout: Option<Duration>,
}

impl TranslatorArgs {
    pub fn translator(&self, outbound: &Outbound) -> Result<Option<Arc<dyn Translator>>, Failure> {
        let (Some(url), Some(model)) = (&self.translator, &self.model) else { return Ok(None) };
        let mut config = Config::new(url.clone(), model);
        config.key_env.clone_from(&self.translator_key_env);
        config.timeout = self.translator_timeout.unwrap_or(config.timeout);
        Ok(Some(Arc::new(OpenAiTranslator::new(&config, outbound).map_err(Failure::input)?)))
    }
}
