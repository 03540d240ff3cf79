//! The released macro `symbolon_rdf::vocabulary!`.

use symbolon_rdf::oxrdf::NamedNodeRef;

mod menu {
    symbolon_rdf::vocabulary! { "https://example.org/":
        /// A term may have attributes.
        PIZZA = "Pizza",
        TOPPING = "topping",
    }
}

mod empty {
    symbolon_rdf::vocabulary!("https://example.org/empty#":);
}

#[test]
fn the_macro_declares_a_namespace_and_its_terms() {
    const TERMS: [NamedNodeRef<'static>; 2] = [menu::PIZZA, menu::TOPPING];
    assert_eq!(TERMS, ["https://example.org/Pizza", "https://example.org/topping"]);
    assert_eq!(menu::NAMESPACE, "https://example.org/");
    assert_eq!(empty::NAMESPACE, "https://example.org/empty#");
}
