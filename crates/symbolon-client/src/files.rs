//! Whether an attachment goes in its message, or as a file after it.

use symbolon_rdf::{Limit, Limits};
use symbolon_wire::ErrorCode;

use super::ask::Extras;
use super::{Client, ClientError};

/// Up to this size content is held in memory and goes in a part, which any agent reads.
pub(super) const INLINE_BYTES: usize = Limits::peer().data_bytes;

impl Client {
    /// The largest file that the agent takes, if it takes any.
    fn file_bytes(&self) -> Option<usize> {
        self.params.as_ref()?.file_bytes
    }

    pub(super) fn check_attachment_size(&self, bytes: usize) -> Result<(), ClientError> {
        match self.file_bytes().filter(|_| bytes > INLINE_BYTES) {
            None => Ok(self.limits.check(Limit::DataBytes, bytes)?),
            Some(most) if bytes <= most => Ok(()),
            Some(most) => Err(ClientError::new(
                ErrorCode::Limit,
                format!(
                    "the attachment has {bytes} bytes, over the agent's limit of {most}; \
                     its operator can raise `file_bytes`"
                ),
            )),
        }
    }

    /// Makes a large attachment the message's file, and reads any other into memory.
    pub(super) fn place_attachment(&self, extras: &mut Extras) -> Result<(), ClientError> {
        let takes_files = self.file_bytes().is_some();
        extras.file = extras.attachment.take_if(|it| takes_files && it.len() > INLINE_BYTES);
        if let Some(attachment) = &mut extras.attachment {
            *attachment = attachment.load().map_err(|error| {
                let cause = format!("cannot read the attachment: {error}");
                ClientError::input(ErrorCode::NotConforming, cause)
            })?;
        }
        Ok(())
    }
}
