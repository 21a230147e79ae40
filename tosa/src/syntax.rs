//! The dictionary of the ops that have a mode, which is written as a bare keyword.

use transform_ir::prelude::*;

use crate::{BlockSize, NanMode, ResizeMode, RoundingMode};

/// `{axis = 0 : i32, nan_mode = IGNORE}`, after a space, in place of `attr-dict`.
pub(crate) enum WithModes {}

/// The mode that `keyword` stands for as the value of the attribute `name`.
fn mode_of(name: &str, keyword: &str) -> Option<Attr> {
    match name {
        "block_size" => Some(BlockSize::from_keyword(keyword)?.to_attr()),
        "mode" => Some(ResizeMode::from_keyword(keyword)?.to_attr()),
        "nan_mode" => Some(NanMode::from_keyword(keyword)?.to_attr()),
        "rounding_mode" => Some(RoundingMode::from_keyword(keyword)?.to_attr()),
        _ => None,
    }
}

/// The inverse of [`mode_of`].
fn keyword_of(name: &str, mode: Attr) -> Option<String> {
    match name {
        "block_size" => BlockSize::from_attr(mode).map(AttrEnum::keyword),
        "mode" => ResizeMode::from_attr(mode).map(AttrEnum::keyword),
        "nan_mode" => NanMode::from_attr(mode).map(AttrEnum::keyword),
        "rounding_mode" => RoundingMode::from_attr(mode).map(AttrEnum::keyword),
        _ => None,
    }
}

fn parse_value(p: &mut Parser, name: &str) -> ParseResult<Attr> {
    if !p.eat("=") {
        return Ok(Attr::unit());
    }
    let Some(keyword) = p.peek_keyword().filter(|_| !p.at_attribute()) else {
        let value = p.parse_attribute()?;
        // MLIR reads over a type after a mode that is written in full.
        if keyword_of(name, value).is_some() && p.eat(":") {
            p.parse_type()?;
        }
        return Ok(value);
    };
    let mode = mode_of(name, keyword);
    let mode = mode.ok_or_else(|| p.error(format_args!("invalid {name} value: {keyword}")))?;
    p.parse_keyword()?;
    Ok(mode)
}

impl CustomDirective for WithModes {
    const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::AttrDict]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        if !p.at("{") {
            return Ok(());
        }
        let start = p.position();
        let mut entries = p.parse_list("{", "}", |p| {
            let name = Name::new(&p.parse_keyword_or_string()?);
            Ok((name, parse_value(p, &name)?))
        })?;
        entries.sort_by_key(|&(name, _)| name);
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(p.error_at(start, format_args!("duplicate key '{}'", pair[0].0)));
        }
        if entries.first().is_some_and(|(name, _)| name.is_empty()) {
            return Err(p.error_at(start, "expected valid attribute name"));
        }
        arguments.state().attributes.extend(entries);
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let default = (Name::new("nan_mode"), NanMode::default().to_attr());
        let attributes = arguments.op().attrs(arguments.ir());
        let has_default = arguments.op().name(arguments.ir()).is_inherent("nan_mode");
        let mut entries: Vec<_> = attributes.filter(|&it| !has_default || it != default).collect();
        if entries.is_empty() {
            return;
        }
        entries.sort_by_key(|&(name, _)| name);
        p.write(" {");
        p.print_list(entries, |p, (name, value)| {
            p.print_keyword_or_string(&name);
            p.write(" = ");
            match keyword_of(&name, value) {
                Some(keyword) => p.write(&keyword),
                None => p.print_attribute(value),
            }
        });
        p.write("}");
    }
}
