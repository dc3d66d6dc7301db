//! CSS selectors on an XML tree: what Servo's `selectors` needs to know of one.

use std::borrow::Borrow;
use std::fmt;

use cssparser::{ParseError, ToCss};
use resvg::usvg::roxmltree::Node;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector};
use selectors::parser::SelectorParseErrorKind;
use selectors::{OpaqueElement, SelectorImpl};

/// A selector for the elements of an SVG.
pub(super) struct Selector(selectors::parser::Selector<Xml>);

impl Selector {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parsed =
            cssparser::Parser::new(text).parse_entirely(|input| selectors::parser::Selector::parse(&Xml, input));
        parsed.ok().map(Self)
    }

    pub(super) fn specificity(&self) -> u32 {
        self.0.specificity()
    }

    /// Whether the selector matches `element`. `caches` may be kept for as long as the document is.
    pub(super) fn matches(&self, element: Node, caches: &mut SelectorCaches) -> bool {
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        matches_selector(&self.0, 0, None, Element(element), &mut context)
    }
}

/// Any name or value in a selector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Name(String);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, to: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, to)
    }
}

impl precomputed_hash::PrecomputedHash for Name {
    /// Only a Bloom filter reads this, and none is used.
    fn precomputed_hash(&self) -> u32 {
        0
    }
}

impl selectors::parser::NonTSPseudoClass for Name {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl selectors::parser::PseudoElement for Name {}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Xml;

impl SelectorImpl for Xml {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = str;
    type BorrowedLocalName = str;
    type NonTSPseudoClass = Name;
    type PseudoElement = Name;
}

impl selectors::Parser<'_> for Xml {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    /// States such as `:hover` are accepted, and a picture is never in them.
    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<Name, ParseError<Self::Error>> {
        Ok(name.into())
    }
}

#[derive(Clone, Copy, Debug)]
struct Element<'a, 'input>(Node<'a, 'input>);

impl selectors::Element for Element<'_, '_> {
    type Impl = Xml;

    /// Any address that is the element's alone will do, such as that of its tag in the document's text.
    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(&self.0.document().input_text().as_bytes()[self.0.range().start])
    }

    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.0.next_sibling_element().map(Self)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.0.first_element_child().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn has_namespace(&self, namespace: &str) -> bool {
        self.0.tag_name().namespace().unwrap_or_default() == namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.tag_name() == other.0.tag_name()
    }

    fn attr_matches(&self, _: &NamespaceConstraint<&Name>, name: &Name, test: &AttrSelectorOperation<&Name>) -> bool {
        self.0.attribute(name.as_ref()).is_some_and(|value| test.eval_str(value))
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.0.attribute("id") == Some(id.as_ref())
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        self.0.attribute("class").is_some_and(|classes| classes.split_ascii_whitespace().any(|class| class == name.0))
    }

    fn is_empty(&self) -> bool {
        !self.0.children().any(|child| child.is_element() || child.is_text())
    }

    fn is_root(&self) -> bool {
        self.0.parent_element().is_none()
    }

    // The rest is about HTML, shadow trees and states, which a picture has none of.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn is_html_element_in_html_document(&self) -> bool {
        false
    }

    fn match_non_ts_pseudo_class(&self, _: &Name, _: &mut MatchingContext<Xml>) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Name, _: &mut MatchingContext<Xml>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_link(&self) -> bool {
        false
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
