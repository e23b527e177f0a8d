//! Conditions on rows.

use nearwalk::data::{Attribute, Dataset, Expression, ExpressionError, Matrix};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn cloud() -> Dataset {
    let heights = [0.0, 1.0, 2.0, 3.0].map(|z| [5.0, -z, z]);
    let kinds = ["oak", "it's", "007", ""].map(str::to_owned);
    Dataset {
        attributes: vec![
            Attribute::new("Classification", vec![2_u8, 6, 3, 64]),
            Attribute::new("Point Source", vec![1_u16, 1, 2, 0]),
            Attribute::new("weight", vec![0.1_f32, f32::NAN, 2.0, -1.0]),
            Attribute::new(
                "time",
                Vec::from_iter((0..4).map(|row| (1_i64 << 60) + row)),
            ),
            Attribute::new("kind", kinds.to_vec()),
            Attribute::new("y", vec![9_u8, 8, 7, 6]),
        ],
        ..Dataset::cloud(Matrix::new(heights.as_flattened().to_vec(), 3))
    }
}

fn rows(text: &str) -> Result<Vec<usize>, ExpressionError> {
    let cloud = cloud();
    let passes = text.parse::<Expression>()?.bind(&cloud)?;
    Ok((0..cloud.len()).filter(|&row| passes(row)).collect())
}

#[test]
fn conditions_keep_the_rows_that_they_say() {
    let cases: [(&str, &[usize]); 26] = [
        ("kind contains 'A'", &[0]),
        ("not kind contains \"'\" and z < 3", &[0, 2]),
        ("classification == 2", &[0]),
        ("classification=ground", &[0]),
        ("classification != 'Low Vegetation'", &[0, 1, 3]),
        (
            "classification in (building, low_vegetation, 64)",
            &[1, 2, 3],
        ),
        ("classification NOT IN [2,6]", &[2, 3]),
        ("0<z<=2", &[1, 2]),
        ("2 ≥ z", &[0, 1, 2]),
        ("y<-1.5e0", &[2, 3]),
        ("`y` > 7", &[0, 1]),
        ("z == 0 or z == 1 and x == 4", &[0]),
        ("(z == 0 || z == 1) && x == 4", &[]),
        ("not z == 0 and z < 2", &[1]),
        ("`Point Source` == 1", &[0, 1]),
        ("\"Point Source\" in (0, 2)", &[2, 3]),
        ("!`Point Source`", &[3]),
        ("weight == 0.1", &[0]),
        ("weight == nan", &[1]),
        ("weight != nan", &[0, 2, 3]),
        ("weight < inf", &[0, 2, 3]),
        ("weight >= z", &[0, 2]),
        ("time == 1152921504606846977", &[1]),
        ("kind == \"it's\"", &[1]),
        ("kind in ('007', '')", &[2, 3]),
        ("kind == 'kind'", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(rows(text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn an_error_points_at_its_fault() {
    for (text, fault, cause) in [
        (
            "z > 1 and clas == 2",
            "clas",
            "no column called “clas”. Did you mean Classification?",
        ),
        (
            "classification == grund",
            "grund",
            "no class called “grund”",
        ),
        ("2 < height", "height", "There are x, y, z, Classification"),
        ("z == 'high'", "'high'", "this is text"),
        ("kind == oak", "oak", "in quotes"),
        ("kind == 7", "7", "in quotes"),
        ("z + 1 > 2", "+", "no meaning"),
        ("z > 1.2.3", "1.2.3", "not a number"),
        ("z > 1 z", "z", "expected a comparison"),
        ("kind == 'oak", "'oak", "never closed"),
        ("(z > 1", "", "closing bracket"),
        ("z in 3", "3", "list in brackets"),
        ("1 == 2", "2", "expected a column"),
        ("", "", "expected a column or a value"),
        (&"(".repeat(100_000), "(", "nested"),
    ] {
        let error = rows(text).unwrap_err();
        assert_eq!(&text[error.span.clone()], fault, "{error}");
        assert!(error.cause.contains(cause), "{error}");
    }
    let message = rows("z ≥ é").unwrap_err().to_string();
    assert!(message.ends_with("\n  z ≥ é\n      ^"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_rows_or_a_fault_within_it(text in "(z|kind|in|not|and|é|≥|[-+.1e'`\"(),<=! ]){0,12}") {
        if let Err(error) = rows(&text) {
            prop_assert!(text.get(error.span).is_some());
        }
    }
}
