//! The console's routes.

mod activity;
mod approvals;
mod sign_in;
mod skill;
mod skills;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::view::{Page, Section};
use super::{Site, assets, guard, viewer};

pub(super) fn router(site: Arc<Site>) -> Router {
    let signed_in = Router::new()
        .route("/", get(async || Redirect::to(Section::Approvals.path())))
        .route("/approvals", get(approvals::list))
        .route("/approvals/{id}", get(approvals::show).post(approvals::decide))
        .route("/approvals/{id}/decision", get(approvals::decision))
        .route("/activity", get(activity::list))
        .route("/activity/export", get(activity::export))
        .route("/activity/{id}", get(activity::show))
        .route("/skills", get(skills::list))
        .route("/skills/{name}", get(skill::show).post(skill::try_out))
        .route("/sign-out", post(sign_in::sign_out))
        .fallback(async || Page::not_found())
        .layer(from_fn_with_state(site.clone(), viewer::require_session));
    signed_in
        .route("/sign-in", get(sign_in::show).post(sign_in::with_token))
        .route("/sign-in/link", post(sign_in::request_link))
        .merge(assets::router())
        .layer(from_fn_with_state(site.clone(), guard::guard))
        .with_state(site)
}
