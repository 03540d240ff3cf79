//! Where an approver's link leads when there is no console.

use axum::extract::Path;
use http::StatusCode;
use uuid::Uuid;

/// Anyone may open it, so it says what to run, and not even whether there is such a request.
pub(super) async fn show(Path(id): Path<String>) -> Result<String, StatusCode> {
    let id = Uuid::try_parse(&id).map_err(|_| StatusCode::NOT_FOUND)?;
    Ok(format!(
        "To decide on this request, run these where the agent's folder, DIR, is:\n\n  \
         symbolon approvals show DIR {id}\n  \
         symbolon approvals approve DIR {id}\n  \
         symbolon approvals deny DIR {id} --reason TEXT\n\n\
         To decide in a browser, the operator starts `symbolon serve DIR --console ADDR`.\n"
    ))
}
