//! The library's remedies, worded as Python's keywords.

use nearwalk::data::Remedy;
use nearwalk::geo;

pub fn advice(remedy: Remedy) -> String {
    let keywords = match remedy {
        Remedy::Kind => "kind='cloud', kind='graph' or kind='features'",
        Remedy::Decimal => "decimal='point' or decimal='comma'",
        Remedy::Columns => "columns='attribute,x,y,z', or separator=",
        Remedy::Floats => "columns='x,y,z,red,green,blue'",
        Remedy::KittiOrFloats => "format='kitti', or columns='x,y,z,red,green,blue'",
        Remedy::Header => "header=True or header=False",
        Remedy::NoHeader => "header=False",
        Remedy::Matrix => "format='adjacency-matrix' or columns='source,target,weight'",
        Remedy::MissingEnd => "columns='source,target'",
        Remedy::Ends | Remedy::QuotesOrEnds => "format='adjacency-list' or columns='source,target'",
        Remedy::Key => "key='COLUMN' or key='none'",
        Remedy::Format => "format=",
        Remedy::Encoding => "encoding='windows-1252'",
        Remedy::Directed => "directed=True",
        Remedy::Weights => "Graph(data, weights='COLUMN')",
        Remedy::AttributeColumn => "columns=",
        _ => return remedy.to_string(),
    };
    format!("{remedy} ({keywords})")
}

pub fn on_system(error: &geo::Error) -> &'static str {
    match error {
        geo::Error::Undeclared => "Name it with crs=",
        _ => "If a file names the wrong system, read it with the right one as crs=",
    }
}
