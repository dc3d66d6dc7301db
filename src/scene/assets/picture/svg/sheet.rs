//! Style sheets, and the cascade that gives an element its declarations.

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
};
use resvg::usvg::roxmltree::Node;
use selectors::context::SelectorCaches;

use super::Warnings;
use super::selector::Selector;
use super::value::{arguments, rest_of};

#[derive(Clone)]
pub(super) struct Declaration {
    pub name: String,
    pub value: String,
    is_important: bool,
}

struct Rule {
    selectors: Vec<Selector>,
    declarations: Vec<Declaration>,
}

/// The rules of all of a document's `<style>` elements.
#[derive(Default)]
pub(super) struct Sheet {
    /// The rules, in the order that they were written.
    rules: Vec<Rule>,
    caches: SelectorCaches,
}

impl Sheet {
    pub(super) fn add(&mut self, css: &str, warnings: &mut Warnings) {
        RuleReader { rules: &mut self.rules, warnings }.read(&mut Parser::new(css));
    }

    /// Returns the declarations that apply to `element`, weakest first.
    pub(super) fn cascade(&mut self, element: Node, warnings: &mut Warnings) -> Vec<Declaration> {
        let mut matched = Vec::new();
        for rule in &self.rules {
            let matching = rule.selectors.iter().filter(|selector| selector.matches(element, &mut self.caches));
            matched.extend(matching.map(Selector::specificity).max().map(|specificity| (specificity, rule)));
        }
        matched.sort_by_key(|(specificity, _)| *specificity);
        let mut all: Vec<_> = matched.iter().flat_map(|(_, rule)| &rule.declarations).cloned().collect();
        all.extend(declarations(&mut Parser::new(element.attribute("style").unwrap_or_default()), warnings));
        all.sort_by_key(|declaration| declaration.is_important);
        all
    }
}

/// Reads a list of declarations, and warns of those that cannot be read.
fn declarations(input: &mut Parser, warnings: &mut Warnings) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    for declaration in RuleBodyParser::new(input, &mut DeclarationReader) {
        match declaration {
            Ok(declaration) => declarations.push(declaration),
            Err((_, text, _)) => warnings.ignored("the CSS", text),
        }
    }
    declarations
}

struct DeclarationReader;

impl<'i> DeclarationParser<'i> for DeclarationReader {
    type Declaration = Declaration;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<Declaration, ParseError<()>> {
        let value =
            input.parse_until_before(cssparser::Delimiter::Bang, |input| Ok::<_, ParseError<()>>(rest_of(input)))?;
        let is_important = input.try_parse(cssparser::parse_important).is_ok();
        let name = if name.starts_with("--") { name.to_string() } else { name.to_ascii_lowercase() };
        Ok(Declaration { name, value: value.into(), is_important })
    }
}

impl AtRuleParser<'_> for DeclarationReader {
    type Prelude = ();
    type AtRule = Declaration;
    type Error = ();
}

impl QualifiedRuleParser<'_> for DeclarationReader {
    type Prelude = ();
    type QualifiedRule = Declaration;
    type Error = ();
}

impl RuleBodyItemParser<'_, Declaration, ()> for DeclarationReader {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}

/// Whether a media query holds on a screen with a light theme; `None` if that depends on the screen.
fn holds_on_screen(query: &str) -> Option<bool> {
    let query = query.to_ascii_lowercase();
    let holds = |term: &str| match term.replace(' ', "").as_str() {
        "all" | "screen" | "onlyscreen" | "notprint" | "(prefers-color-scheme:light)" => Some(true),
        "print" | "(prefers-color-scheme:dark)" | "(prefers-reduced-motion:reduce)" | "(forced-colors:active)" => {
            Some(false)
        }
        _ => None,
    };
    query.split(" and ").try_fold(true, |so_far, term| Some(so_far && holds(term)?))
}

struct RuleReader<'a> {
    rules: &'a mut Vec<Rule>,
    warnings: &'a mut Warnings,
}

impl RuleReader<'_> {
    fn read(&mut self, input: &mut Parser) {
        let failures: Vec<_> = StyleSheetParser::new(input, self).filter_map(Result::err).collect();
        for (_, text, _) in failures {
            self.warnings.ignored("the CSS", text);
        }
    }
}

impl<'i> QualifiedRuleParser<'i> for RuleReader<'_> {
    type Prelude = Vec<Selector>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Vec<Selector>, ParseError<()>> {
        let mut selectors = Vec::new();
        for text in arguments(rest_of(input)) {
            match Selector::parse(text) {
                Some(selector) => selectors.push(selector),
                None => self.warnings.ignored("the CSS selector", text),
            }
        }
        Ok(selectors)
    }

    fn parse_block(
        &mut self,
        selectors: Vec<Selector>,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        self.rules.push(Rule { selectors, declarations: declarations(input, self.warnings) });
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for RuleReader<'_> {
    /// Whether the rules inside it apply.
    type Prelude = bool;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Result<bool, ParseError<()>> {
        let condition = rest_of(input);
        let applies = match name.to_ascii_lowercase().as_str() {
            "media" => {
                arguments(condition).into_iter().try_fold(false, |any, query| Some(any || holds_on_screen(query)?))
            }
            "supports" => Some(!condition.starts_with("not")),
            "layer" => Some(true),
            // Text and animations have warnings of their own, where they are used.
            "font-face" | "keyframes" | "namespace" => Some(false),
            _ => None,
        };
        if applies.is_none() {
            self.warnings.ignored("the CSS rule", &format!("@{name} {condition}"));
        }
        Ok(applies == Some(true))
    }

    fn rule_without_block(&mut self, _: bool, _: &ParserState) -> Result<(), ()> {
        Ok(())
    }

    fn parse_block(&mut self, applies: bool, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        if applies {
            self.read(input);
        }
        rest_of(input);
        Ok(())
    }
}
