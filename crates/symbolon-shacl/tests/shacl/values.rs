//! Literals are judged by value.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::support::admits;

#[test]
fn ranges_compare_by_value() {
    let huge = "9".repeat(60);
    for (left, right, order) in [
        ("10", "9.5", Some(Greater)),
        ("'+007'^^xsd:byte", "7.000", Some(Equal)),
        ("-0.0", "0", Some(Equal)),
        ("-10", "-9", Some(Less)),
        ("0.1", "'0.1'^^xsd:float", Some(Equal)),
        ("1e0", "1", Some(Equal)),
        ("'INF'^^xsd:double", &huge, Some(Greater)),
        (&format!("{huge}8"), &format!("{huge}9"), Some(Less)),
        (&format!("0.{huge}"), "1", Some(Less)),
        ("'NaN'^^xsd:double", "1", None),
        ("'300'^^xsd:byte", "1", None),
        ("'5'", "1", None),
        (":five", "1", None),
        ("'b'", "'a'", Some(Greater)),
        ("false", "'1'^^xsd:boolean", Some(Less)),
        (
            "'2020-01-01T01:00:00+01:00'^^xsd:dateTime",
            "'2020-01-01T00:00:00Z'^^xsd:dateTime",
            Some(Equal),
        ),
        ("'2020-01-01T00:00:00'^^xsd:dateTime", "'2020-01-01T00:00:00Z'^^xsd:dateTime", None),
        (
            "'2020-01-03T00:00:00'^^xsd:dateTime",
            "'2020-01-01T00:00:00Z'^^xsd:dateTime",
            Some(Greater),
        ),
        ("'10000-01-01'^^xsd:date", "'9999-12-31'^^xsd:date", Some(Greater)),
        ("'2020-01-01'^^xsd:date", "'2019-01-01T00:00:00'^^xsd:dateTime", None),
        ("'PT90M'^^xsd:duration", "'PT1H'^^xsd:dayTimeDuration", Some(Greater)),
    ] {
        let verdicts = ["minInclusive", "minExclusive", "maxInclusive", "maxExclusive"]
            .map(|bound| admits(&format!("sh:{bound} {right}"), left));
        let expected = order.map_or([false; 4], |order| {
            [order.is_ge(), order.is_gt(), order.is_le(), order.is_lt()]
        });
        assert_eq!(verdicts, expected, "{left} against {right}");
    }
}

#[test]
fn a_datatype_admits_only_its_lexical_space() {
    let cases: [(&str, &[&str], &[&str]); _] = [
        (
            "integer",
            &["-0", "+12", "123456789012345678901234567890123456789012"],
            &["", "1.0", " 1", "1e3", "+"],
        ),
        ("decimal", &["1.", ".5", "-3"], &[".", "1e3", "1,5", "1.2.3"]),
        ("double", &["1e400", "-INF", "NaN", ".5E-3"], &["inf", "nan", "Infinity", "1e", "e3"]),
        ("unsignedByte", &["255", "-0"], &["256", "-1"]),
        ("positiveInteger", &["1", "999999999999999999999999999999999999999999"], &["0"]),
        ("boolean", &["true", "0"], &["True", "yes"]),
        (
            "date",
            &["2024-02-29", "2024-01-01Z"],
            &["2023-02-29", "2024-1-1", "2024-01-01T00:00:00"],
        ),
        (
            "dateTime",
            &["2024-01-01T24:00:00", "2024-01-01T00:00:00.1234567890123456789012Z"],
            &["2024-01-01", "2024-01-01T00:00:00+15:00"],
        ),
        ("dateTimeStamp", &["2024-01-01T00:00:00Z"], &["2024-01-01T00:00:00"]),
        (
            "duration",
            &["P1Y2M3DT4H"],
            &["P", "1Y", "P1YT", "PT", "P1.5Y", "P-1Y", "P1D1Y", "P1H", "P+1Y", "PT-1S"],
        ),
        ("dayTimeDuration", &["-P1DT1M"], &["P0Y1D", "P1M"]),
        ("yearMonthDuration", &["P13M"], &["P1Y0D", "PT1M"]),
        (
            "time",
            &["23:59:59.5Z"],
            &[
                "24:00:01",
                "12:60:00",
                "12:00:60",
                "12:00:61",
                "1:00:00",
                "12:00",
                "12:00:00.",
                "12:00:00+14:01",
                "12:00:00+1:00",
            ],
        ),
        ("gYear", &["2024", "-0044", "12024"], &["24", "+2024", "02024", "2024-01"]),
        ("gMonthDay", &["--02-29", "--02-29Z", "--12-31"], &["--02-30", "--04-31", "02-29"]),
        ("hexBinary", &["", "0aF1"], &["0", "zz"]),
        ("base64Binary", &["aGk=", "aG k=", ""], &["aGk", "aGl=", "a==="]),
        ("language", &["en", "de-CH-1996"], &["", "e_n", "1en"]),
    ];
    for (datatype, good, bad) in cases {
        let is_admitted = |text: &&&str| {
            admits(&format!("sh:datatype xsd:{datatype}"), &format!("'{text}'^^xsd:{datatype}"))
        };
        let admitted: Vec<_> = good.iter().chain(bad).filter(is_admitted).copied().collect();
        assert_eq!(admitted, good, "xsd:{datatype}");
    }
}

#[test]
fn membership_is_by_term_and_length_is_in_characters() {
    assert!(!admits("sh:in ( 1 )", "01"));
    assert!(!admits("sh:hasValue 1", "1.0"));
    assert!(admits("sh:minLength 2 ; sh:maxLength 2", "'é🍕'"));
    assert!(admits("sh:languageIn ( 'EN' )", "'a'@en-GB"));
    assert!(!admits("sh:languageIn ( 'en' '*' )", "'a'"));
    assert!(!admits("sh:languageIn ( 'e' )", "'a'@en"));
}
