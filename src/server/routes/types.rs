//! The types of processors and services.

use serde_json::{Value, json};

use crate::component::{self, ExpressionScope, PropertySpec, Spec};
use crate::engine::durable::{Kind, Prioritizer};
use crate::server::call::{joined, missing, ok};
use crate::server::dto::changes::find_type;
use crate::server::dto::properties::{bundle, declaration, input_requirement, interfaces};
use crate::server::{Answer, Call, Route};

pub fn routes() -> Vec<Route> {
    let filters = &["type", "bundleArtifactFilter", "serviceType"];
    vec![
        Route::new("GET /flow/processor-types", "Lists the processor types", |call| {
            ok(json!({"processorTypes": types(call, component::Kind::Processor)}))
        })
        .query(filters),
        Route::new("GET /flow/controller-service-types", "Lists the service types", |call| {
            ok(json!({"controllerServiceTypes": types(call, component::Kind::Service)}))
        })
        .query(filters),
        Route::new("GET /flow/processor-definition/{group}/{artifact}/{version}/{type}", "Describes a type", |call| {
            definition(call, Kind::Processor)
        }),
        Route::new(
            "GET /flow/controller-service-definition/{group}/{artifact}/{version}/{type}",
            "Describes a type",
            |call| definition(call, Kind::ControllerService),
        ),
        Route::new("GET /flow/prioritizers", "Lists the prioritizers", |_| {
            ok(json!({"prioritizerTypes": Prioritizer::CLASSES.map(|(class, _)| json!({"type": class, "tags": []}))}))
        }),
    ]
}

fn types(call: &Call, kind: component::Kind) -> Value {
    let catalog = call.canvas().catalog().clone();
    let provides =
        |spec: &Spec, class: &str| spec.provides.iter().any(|it| it.rsplit('.').next() == class.rsplit('.').next());
    let specs = catalog.specs().into_iter().filter(|spec| {
        spec.kind == kind
            && call.query("type").or(call.query("typeFilter")).is_none_or(|class| spec.class() == class)
            && call.query("bundleArtifactFilter").is_none_or(|artifact| spec.bundle == artifact)
            && call.query("serviceType").is_none_or(|class| provides(spec, class))
    });
    let described = specs.map(|spec| {
        json!({
            "type": spec.class(),
            "bundle": bundle(&spec),
            "description": spec.description,
            "controllerServiceApis": interfaces(&spec),
            "restricted": false,
            "tags": [],
        })
    });
    described.collect()
}

fn definition(call: &Call, kind: Kind) -> Answer {
    let (catalog, class) = (call.canvas().catalog().clone(), &call.parts[3]);
    let spec = find_type(&catalog, kind, class, &call.parts[2]).map_err(|_| missing(format!("type {class}")))?;
    let declared = spec.properties.iter().filter(|property| !property.dynamic);
    let dynamic = spec.dynamic_property().map(|it| json!([{"name": it.name, "description": it.description}]));
    let state = spec.state.as_ref().map(
        |state| json!({"description": state.description, "scopes": [format!("{:?}", state.scope).to_uppercase()]}),
    );
    let mut described = json!({
        "type": spec.class(),
        "typeDescription": spec.description,
        "tags": [],
        "propertyDescriptors": declared.map(|it| (it.name.as_str(), property(it))).collect::<Value>(),
        "supportsDynamicProperties": dynamic.is_some(),
        "dynamicProperties": dynamic,
        "stateful": state,
    });
    if kind == Kind::Processor {
        let relationships = spec.relationships.iter().map(|it| json!({"name": it.name, "description": it.description}));
        described["supportedRelationships"] = relationships.collect();
        described["inputRequirement"] = input_requirement(&spec).into();
        described["writesAttributes"] = json!(spec.writes);
        described["sideEffectFree"] = spec.pure.into();
        described["supportedSchedulingStrategies"] = json!(["TIMER_DRIVEN", "CRON_DRIVEN"]);
    }
    ok(joined(bundle(&spec), described))
}

fn property(property: &PropertySpec) -> Value {
    let choices = property
        .choices
        .iter()
        .map(|it| json!({"value": it.value, "displayName": it.shown, "description": it.description}));
    let scope = match property.expressions {
        ExpressionScope::None => "NONE",
        ExpressionScope::Environment => "ENVIRONMENT",
        ExpressionScope::Attributes => "FLOWFILE_ATTRIBUTES",
    };
    let own = json!({
        "allowableValues": (!property.choices.is_empty()).then(|| choices.collect::<Value>()),
        "expressionLanguageScope": scope,
        "typeProvidedByValue": property.service.as_ref().map(|interface| json!({"type": interface})),
    });
    joined(declaration(property, &property.name), own)
}
