//! Rewrites the manifest of an earlier version as one of the present version.

use serde_json::{Map, Value, json};

/// Version 1 had a fixed set of keys for each tool, and kept the results beside the layers.
pub fn from_version_1(manifest: &mut Value) -> Option<()> {
    let manifest = manifest.as_object_mut()?;
    let findings = manifest.remove("findings").unwrap_or_default();
    let dials = manifest
        .get("state")
        .map_or(Value::Null, |state| state["tools"]["dials"].clone());
    for layer in manifest.get_mut("layers")?.as_array_mut()? {
        let id = layer["id"].to_string();
        let layer = layer.as_object_mut()?;
        layer.insert(
            "results".to_owned(),
            results(&findings["layers"][&id], &dials),
        );
        if let Some(roles) = layer.get_mut("roles").and_then(Value::as_object_mut)
            && let Some(name) = roles.remove("faults")
        {
            roles.insert("mismatches".to_owned(), name);
        }
    }
    let setups = dials
        .as_object()
        .into_iter()
        .flatten()
        .map(|(id, own)| (id.clone(), setup(own, &dials)));
    manifest
        .get_mut("state")?
        .as_object_mut()?
        .insert("tools".to_owned(), setups.collect());
    if let Some(region) = manifest.get_mut("region").and_then(Value::as_object_mut)
        && let Some(selection) = region.remove("choice")
    {
        region.insert("selection".to_owned(), selection);
    }
    Some(())
}

fn setup(dials: &Value, all_dials: &Value) -> Value {
    json!({
        "params": {
            "outliers": dials["outliers"],
            "normals": { "k": dials["normal_k"] },
            "cluster": cluster_params(&dials["clusters"]),
            "voxel": { "size": dials["voxel_size"] },
            "compare": compare_params(&dials["compare"], &dials["reference"], all_dials),
            "audit": audit_params(&dials["audit"]),
        },
        "reference": dials["reference"],
        "edges": dials["audit"]["edges"],
        "by_features": dials["audit"]["by_features"] == true,
        "hides_marks": dials["marks_outliers"] == false,
    })
}

fn results(findings: &Value, all_dials: &Value) -> Value {
    let mut results = Map::new();
    let present = |key: &str| Some(&findings[key]).filter(|found| !found.is_null());
    if let Some(found) = present("outliers") {
        let spread = &found["result"]["spread"];
        let threshold = number(&spread["mean"])
            + number(&found["dials"]["sigma"]) * number(&spread["deviation"]);
        let statistics = json!({
            "outliers": found["result"]["count"],
            "threshold": threshold,
            "mean": spread["mean"],
            "deviation": spread["deviation"],
        });
        results.insert(
            "outliers".to_owned(),
            result(found, found["dials"].clone(), statistics),
        );
    }
    if let Some(found) = present("normals") {
        let params = json!({ "k": found["dials"] });
        results.insert(
            "normals".to_owned(),
            result(found, params, json!({ "normals": found["result"] })),
        );
    }
    if let Some(found) = present("clusters") {
        results.insert(
            "cluster".to_owned(),
            result(
                found,
                cluster_params(&found["dials"]),
                found["result"].clone(),
            ),
        );
    }
    if let Some(found) = present("compared") {
        let reference = &found["result"]["reference"];
        let mut statistics = found["result"]["gaps"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        statistics.insert("within".to_owned(), found["result"]["within"].clone());
        let mut record = result(
            found,
            compare_params(&found["dials"], reference, all_dials),
            statistics.into(),
        );
        record["reference"] = reference.clone();
        // These distances were always to the nearest point.
        record["params"]["to"] = json!("vertices");
        results.insert("compare".to_owned(), record);
    }
    if let Some(found) = present("aligned") {
        results.insert("align".to_owned(), alignment(found));
    }
    if let Some(found) = present("audit") {
        let mut record = result(
            found,
            audit_params(&found["dials"]),
            json!({ "faults": found["result"] }),
        );
        record["edges"] = found["dials"]["edges"].clone();
        record["by_features"] = json!(found["dials"]["by_features"] == true);
        results.insert("audit".to_owned(), record);
    }
    results.into()
}

fn result(found: &Value, params: Value, statistics: Value) -> Value {
    json!({ "params": params, "statistics": statistics, "batch": found["batch"] })
}

fn alignment(found: &Value) -> Value {
    let fit = &found["alignment"];
    let trace: f64 = (0..3).map(|axis| number(&fit["motion"][axis][axis])).sum();
    json!({
        "params": { "pairs": found["pairs"].as_array().filter(|pairs| !pairs.is_empty()) },
        "statistics": {
            "shift": found["shift"],
            "degrees": ((trace - 1.0) / 2.0).clamp(-1.0, 1.0).acos().to_degrees(),
            "overlap": fit["overlap"],
            "rms": fit["rms"],
            "iterations": fit["iterations"],
            "transform": fit["motion"],
        },
        "reference": found["reference"],
        "made_from": found["scan"],
    })
}

fn cluster_params(dials: &Value) -> Value {
    json!({ "radius": dials["radius"], "min_size": dials["least_size"] })
}

/// Normals were estimated with the k of the reference's own Normals tool.
fn compare_params(dials: &Value, reference: &Value, all_dials: &Value) -> Value {
    let k = &all_dials[reference.to_string()]["normal_k"];
    json!({ "signed": dials["signed"], "k": k, "tolerance": dials["tolerance"] })
}

fn audit_params(dials: &Value) -> Value {
    let by_radius = dials["by_radius"] == true;
    json!({
        "k": (!by_radius).then_some(&dials["k"]),
        "radius": by_radius.then_some(&dials["radius"]),
        "max": (by_radius && dials["is_capped"] == true).then_some(&dials["cap"]),
        "metric": dials["metric"],
        "flow": if dials["centre_first"] == true { "target-to-source" } else { "source-to-target" },
        "loop": dials["loops"],
    })
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}
