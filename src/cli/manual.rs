//! A component's manual page, as Markdown that also reads well in a terminal.

use std::fmt::{self, Display, Formatter};

use crate::component::{ExpressionScope, Input, Kind, PropertySpec, Spec, StateScope};
use crate::flowfile::Text;

pub struct Page<'a>(pub &'a Spec);

impl Display for Page<'_> {
    fn fmt(&self, page: &mut Formatter) -> fmt::Result {
        let spec = self.0;
        writeln!(page, "# {}\n\n{}\n", spec.name, spec.description)?;
        let role = match (spec.kind, spec.input) {
            (Kind::Service, _) if spec.provides.is_empty() => "A controller service".to_owned(),
            (Kind::Service, _) => format!("A controller service that provides {}", spec.provides.join(", ")),
            (_, Input::Required) => "A processor that needs input".to_owned(),
            (_, Input::Allowed) => "A processor that may have input".to_owned(),
            (_, Input::Forbidden) => "A source, which takes no input".to_owned(),
        };
        writeln!(page, "{role}. Its type in a flow is `{}`.", spec.class())?;
        if !spec.former_classes.is_empty() {
            writeln!(page, "It also stands in for {}.", quoted(&spec.former_classes, ", "))?;
        }
        if !spec.properties.is_empty() {
            writeln!(page, "\n## Properties\n")?;
            spec.properties.iter().try_for_each(|property| write_property(page, property))?;
        }
        let relationships = spec.relationships.iter().map(|declared| (declared.name.name(), &declared.description));
        write_list(page, "Relationships", relationships)?;
        write_list(
            page,
            "Attributes written",
            spec.writes.iter().map(|written| (&*written.name, &written.description)),
        )?;
        if let Some(state) = &spec.state {
            let scope = if state.scope == StateScope::Local { "Local" } else { "Cluster" };
            writeln!(page, "\n## State\n\n{scope} scope. {}", state.description)?;
        }
        Ok(())
    }
}

fn write_property(page: &mut Formatter, property: &PropertySpec) -> fmt::Result {
    let mut notes = Vec::new();
    match &property.default {
        Some(default) => notes.push(format!("default `{}`", default.replace('\n', "\\n"))),
        None if property.required => notes.push("required".to_owned()),
        None => {}
    }
    notes.extend(property.sensitive.then(|| "sensitive".to_owned()));
    notes.extend(property.service.iter().map(|interface| format!("a {interface} service")));
    notes.extend(match property.expressions {
        ExpressionScope::None => None,
        ExpressionScope::Environment => Some("expressions see the environment".to_owned()),
        ExpressionScope::Attributes => Some("expressions see the FlowFile".to_owned()),
    });
    notes.extend(property.dependencies.iter().map(|dependency| match &dependency.values[..] {
        [] => format!("only with {}", dependency.property),
        values => format!("only when {} is {}", dependency.property, quoted(values, " or ")),
    }));
    if !property.former_names.is_empty() {
        notes.push(format!("formerly {}", quoted(&property.former_names, ", ")));
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    writeln!(page, "- **{}**{notes}: {}", property.name, one_line(&property.description))?;
    if property.choices.iter().any(|choice| !choice.description.is_empty()) {
        for choice in &property.choices {
            let separator = if choice.description.is_empty() { "" } else { ": " };
            writeln!(page, "  - `{}`{separator}{}", choice.value, one_line(&choice.description))?;
        }
    } else if !property.choices.is_empty() {
        let values: Vec<_> = property.choices.iter().map(|choice| choice.value.clone()).collect();
        writeln!(page, "  One of {}.", quoted(&values, ", "))?;
    }
    Ok(())
}

fn write_list<'a>(
    page: &mut Formatter,
    title: &str,
    mut items: impl ExactSizeIterator<Item = (&'a str, &'a String)>,
) -> fmt::Result {
    if items.len() > 0 {
        writeln!(page, "\n## {title}\n")?;
    }
    items.try_for_each(|(name, description)| writeln!(page, "- `{name}`: {}", one_line(description)))
}

fn quoted(texts: &[Text], separator: &str) -> String {
    texts.iter().map(|text| format!("`{text}`")).collect::<Vec<_>>().join(separator)
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
