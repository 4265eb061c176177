//! The declarations that components are written in.

/// Declares a processor: its struct, spec, relationships and `TYPE`, the line for its folder's registry.
///
/// The optional `state { name: Type, }` block adds fields that are no properties. They start as `Default`, and
/// `Processor::prepare` may fill them.
macro_rules! processor {
    (
        $(#[doc = $doc:literal])+
        $name:ident = $spec:expr;
        properties { $($properties:tt)* }
        relationships { $($(#[doc = $relationship_doc:literal])+ $relationship:ident = $relationship_name:literal,)* }
        $(state { $($state:tt)* })?
    ) => {
        $(
            $(#[doc = $relationship_doc])+
            const $relationship: $crate::component::Relationship = $crate::component::Relationship::fixed($relationship_name);
        )*

        $crate::component::properties!(@struct $(#[doc = $doc])+ pub $name (pub(self)) { $($properties)* } { $($($state)*)? });

        impl $name {
            pub const TYPE: $crate::component::ProcessorType = $crate::component::ProcessorType {
                name: stringify!($name),
                spec: || {
                    #[allow(unused_mut)]
                    let mut spec = $crate::component::properties!(@spec $name, $spec, $($doc)+);
                    $(spec.relate($relationship, concat!($($relationship_doc, "\n"),+));)*
                    spec
                },
                read: |config| Some(Box::new(<Self as $crate::component::Field>::read(&$crate::component::group(), config)?)),
            };
        }
    };
}

/// Declares a controller service, like [`processor!`]. `provides` lists the traits that others may use it as.
macro_rules! service {
    (
        $(#[doc = $doc:literal])+
        $name:ident = $spec:expr;
        provides [$($interface:ty),*];
        properties { $($properties:tt)* }
        $(state { $($state:tt)* })?
    ) => {
        $crate::component::properties!(@struct $(#[doc = $doc])+ pub $name (pub(self)) { $($properties)* } { $($($state)*)? });

        impl $name {
            pub const TYPE: $crate::component::ServiceType = $crate::component::ServiceType {
                name: stringify!($name),
                spec: || $crate::component::Spec {
                    kind: $crate::component::Kind::Service,
                    provides: vec![$($crate::component::Service::<$interface>::interface().into()),*],
                    ..$crate::component::properties!(@spec $name, $spec, $($doc)+)
                },
                read: |config| {
                    let mut service = <Self as $crate::component::Field>::read(&$crate::component::group(), config)?;
                    let prepared = $crate::component::ControllerService::prepare(&mut service, config);
                    config.accept(None, prepared)?;
                    let service = std::sync::Arc::new(service);
                    let handle = $crate::component::ServiceHandle::new(service.clone(), config.context().clone());
                    Some(handle $(.providing::<$interface>(service.clone()))*)
                },
            };
        }
    };
}

/// Declares a group of properties, which a component includes as one field: `formats: DateFormats = group(),`.
macro_rules! properties {
    ($(#[doc = $doc:literal])* $visibility:vis $name:ident { $($properties:tt)* }) => {
        $crate::component::properties!(@struct $(#[doc = $doc])* $visibility $name (pub) { $($properties)* } {});
    };
    (
        @struct $(#[doc = $doc:literal])* $visibility:vis $name:ident ($field_visibility:vis)
        { $($(#[doc = $field_doc:literal])* $field:ident: $kind:ty = $key:expr,)* }
        { $($(#[$state_meta:meta])* $state:ident: $state_kind:ty,)* }
    ) => {
        $(#[doc = $doc])*
        $visibility struct $name {
            $($(#[doc = $field_doc])* $field_visibility $field: $kind,)*
            $($(#[$state_meta])* $state: $state_kind,)*
        }

        #[allow(unused_variables, unused_mut)]
        impl $crate::component::Field for $name {
            fn declare(group: $crate::component::PropertySpec) -> Vec<$crate::component::PropertySpec> {
                let mut members: Vec<$crate::component::PropertySpec> = std::iter::empty()
                    $(.chain(<$kind as $crate::component::Field>::declare($key.described(concat!($($field_doc, "\n"),*)))))*
                    .collect();
                members.iter_mut().for_each(|member| member.dependencies.extend(group.dependencies.iter().cloned()));
                members
            }

            fn read(_: &$crate::component::PropertySpec, config: &mut $crate::component::Config) -> Option<Self> {
                // Every field is read before any is missed, so that all problems are reported together.
                $(let $field = <$kind as $crate::component::Field>::read(&$key, config);)*
                Some(Self { $($field: $field?,)* $($state: Default::default(),)* })
            }
        }
    };
    (@spec $name:ident, $spec:expr, $($doc:literal)+) => {
        $crate::component::Spec {
            name: stringify!($name).into(),
            description: $crate::component::doc_text(concat!($($doc, "\n"),+)),
            properties: <$name as $crate::component::Field>::declare($crate::component::group()),
            ..$spec
        }
    };
}

/// Declares the values that a property may have, as an enum.
///
/// Each is `Variant = "stored"`, then optionally `shown "on the canvas"` and any number of `formerly "stored"`.
macro_rules! choices {
    (
        $(#[doc = $doc:literal])*
        $visibility:vis $name:ident {
            $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal $(shown $shown:literal)? $(formerly $former:literal)*,)+
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[doc = $variant_doc])* $variant,)+
        }

        impl $crate::flowfile::IntoText for $name {
            fn into_text(self) -> $crate::flowfile::Text {
                $crate::flowfile::Text::new_static(match self { $(Self::$variant => $value,)+ })
            }
        }

        impl $crate::component::Value for $name {
            fn parse(text: &str) -> std::result::Result<Self, $crate::component::Cause> {
                match text {
                    $($value $(| $former)* => Ok(Self::$variant),)+
                    _ => Err($crate::component::Cause::NotAChoice { value: text.into(), choices: Self::choices() }),
                }
            }

            fn choices() -> Vec<$crate::component::Choice> {
                vec![$($crate::component::Choice {
                    value: $value.into(),
                    shown: [$($shown,)? $value][0].into(),
                    description: $crate::component::doc_text(concat!($($variant_doc, "\n"),*)),
                }),+]
            }
        }
    };
}

pub(crate) use {choices, processor, properties, service};
