//! Logging in and out.

use std::collections::HashMap;

use axum::http::{StatusCode, header};
use serde_json::json;

use crate::server::call::{conflict, invalid, ok};
use crate::server::dto::permissions;
use crate::server::{Answer, Call, Reply, Route};

const FORM: &str = "application/x-www-form-urlencoded";

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new("POST /access/token", "Gives a token for a username and a password", token).takes(FORM).open(),
        Route::new("DELETE /access/logout", "Ends the token that it is called with", logout),
        Route::new("GET /authentication/configuration", "Says how to log in", |_| {
            ok(json!({"authenticationConfiguration": {"externalLoginRequired": false, "loginSupported": true}}))
        })
        .open(),
        Route::new("GET /flow/current-user", "Says who is logged in", current_user),
    ];
    for path in ["/tenants/users", "/tenants/user-groups", "/policies/{action}/{resource}"] {
        routes.push(Route::new(&format!("GET {path}"), "Answers 409, as a NiFi with a single user does", |_| {
            Err(conflict("Headrace manages no users, groups or policies: whoever logs in may do everything"))
        }));
    }
    routes
}

fn token(call: &Call) -> Answer {
    let body = call.body.bytes()?;
    let form: HashMap<_, _> = form_urlencoded::parse(&body).collect();
    let (Some(user), Some(password)) = (form.get("username"), form.get("password")) else {
        return Err(invalid("the form must have a username and a password"));
    };
    if !call.api.login.check(&call.peer, user, password)? {
        return Err(invalid("the username and password are not valid"));
    }
    Ok(Reply::text(call.api.login.token()).status(StatusCode::CREATED))
}

fn logout(call: &Call) -> Answer {
    call.api.login.revoke(call.header(header::AUTHORIZATION).split_once(' ').unwrap_or_default().1)?;
    Ok(Reply::text(""))
}

fn current_user(call: &Call) -> Answer {
    let mut user = json!({"identity": call.user, "anonymous": false, "canVersionFlows": true, "logoutSupported": true});
    for area in ["provenance", "counters", "controller", "system", "parameterContext", "restrictedComponents"] {
        user[format!("{area}Permissions")] = permissions();
    }
    for area in ["tenants", "policies"] {
        user[format!("{area}Permissions")] = json!({"canRead": false, "canWrite": false});
    }
    ok(user)
}
