//! Finds the attributes that hold normals.

use super::Attribute;

/// How files spell normals, without case and punctuation.
const SPELLINGS: [[&str; 3]; 5] = [
    ["nx", "ny", "nz"],
    ["normalx", "normaly", "normalz"],
    ["normal0", "normal1", "normal2"],
    ["normals0", "normals1", "normals2"],
    ["nornormalx", "nornormaly", "nornormalz"],
];

/// Where each set of normals stands among some attributes. A second set has a suffix, as `nx_2`
/// does.
pub fn normal_places(attributes: &[Attribute]) -> impl Iterator<Item = [usize; 3]> + use<> {
    let key = |attribute: &Attribute| {
        let key = attribute
            .name
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "");
        attribute.values.is_numeric().then_some(key)
    };
    let keys: Vec<_> = attributes.iter().map(key).collect();
    (0..keys.len()).filter_map(move |first| {
        SPELLINGS.into_iter().find_map(|[x, y, z]| {
            let suffix = keys[first]
                .as_ref()?
                .strip_prefix(x)
                .filter(|rest| rest.chars().all(char::is_numeric))?;
            let find = |name| {
                keys.iter()
                    .position(|key| *key == Some(format!("{name}{suffix}")))
            };
            Some([first, find(y)?, find(z)?])
        })
    })
}
