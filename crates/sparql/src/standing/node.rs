//! A query as a tree of operators, with what is known of each one's variables.

use std::collections::BTreeSet;

use super::atom::{Atom, Slot};
use super::given::Given;
use super::group::{Group, Output};
use super::path::Path;
use crate::Expr;
use crate::term::{Fields, Name};

pub type Names = BTreeSet<Name>;

#[derive(Debug)]
pub struct Node {
    pub operator: Operator,
    /// The variables that a solution may bind, and those that each binds.
    pub possible: Names,
    pub certain: Names,
    /// The variables whose values lead to no index, because an expression gives them.
    pub computed: Names,
    /// Variables in which any two solutions differ, if such are known.
    pub unique: Option<Names>,
}

#[derive(Debug)]
pub enum Operator {
    Atom(Atom),
    Path(Path),
    /// One solution for each named graph that fits.
    NamedGraphs(Slot),
    Values(Table),
    Join(Vec<Node>),
    Union(Vec<Node>),
    Optional {
        sides: Box<[Node; 2]>,
        condition: Option<Formula>,
    },
    Minus {
        sides: Box<[Node; 2]>,
        /// A solution is removed only by one that has one of these variables in common with it.
        shared: Names,
    },
    Filter {
        inner: Box<Node>,
        condition: Formula,
    },
    Extend {
        inner: Box<Node>,
        variable: Name,
        value: Formula,
    },
    Project {
        inner: Box<Node>,
        /// Each variable that is kept, and its name from here on. Two that get the same name must agree.
        columns: Vec<[Name; 2]>,
    },
    /// `GROUP BY`, `DISTINCT` or `LIMIT`.
    Group(Box<Group>),
}

/// An expression in which each `EXISTS` has become a variable that is bound if it holds.
#[derive(Debug)]
pub struct Formula {
    pub expr: Expr,
    pub exists: Vec<Exists>,
}

#[derive(Debug)]
pub struct Exists {
    pub variable: Name,
    pub pattern: Node,
    /// All variables in it, also those that only an expression reads.
    pub mentioned: Names,
}

#[derive(Debug)]
pub struct Table {
    /// They are sorted by `key`.
    pub rows: Vec<Fields>,
    /// A variable that all rows bind.
    key: Option<Name>,
}

impl Table {
    pub fn new(mut rows: Vec<Fields>) -> Self {
        let key = bound_by_all(&rows).pop_first();
        if let Some(key) = &key {
            rows.sort_by(|a, b| a.get(key).cmp(&b.get(key)));
        }
        Self { rows, key }
    }

    pub fn matching<'t>(&'t self, given: &'t Given) -> impl Iterator<Item = &'t Fields> {
        let mut rows = &self.rows[..];
        if let Some(key) = &self.key
            && let wanted @ Some(_) = given.values.get(key)
        {
            rows = &rows[rows.partition_point(|row| row.get(key) < wanted)..];
            rows = &rows[..rows.partition_point(|row| row.get(key) == wanted)];
        }
        rows.iter().filter(|row| given.admits(row))
    }
}

fn names_of(row: &Fields) -> Names {
    row.iter().map(|(name, _)| name.clone()).collect()
}

fn bound_by_all(rows: &[Fields]) -> Names {
    rows.iter().map(names_of).reduce(|a, b| &a & &b).unwrap_or_default()
}

fn all_of<'n>(nodes: impl IntoIterator<Item = &'n Node>, names: fn(&Node) -> &Names) -> Names {
    nodes.into_iter().flat_map(names).cloned().collect()
}

impl From<Operator> for Node {
    fn from(operator: Operator) -> Self {
        Self {
            possible: operator.possible(),
            certain: operator.certain(),
            computed: operator.computed(),
            unique: operator.unique(),
            operator,
        }
    }
}

impl Operator {
    fn possible(&self) -> Names {
        match self {
            Self::Atom(atom) => Slot::variables(atom.graph.iter().chain(&atom.triple)),
            Self::Path(path) => Slot::variables(path.graph.iter().chain(&path.ends)),
            Self::NamedGraphs(graph) => Slot::variables([graph]),
            Self::Values(table) => table.rows.iter().flat_map(names_of).collect(),
            Self::Extend { inner, variable, .. } => &inner.possible | &[variable.clone()].into(),
            _ => self.passed_on(|node| &node.possible),
        }
    }

    fn certain(&self) -> Names {
        match self {
            Self::Atom(_) | Self::Path(_) | Self::NamedGraphs(_) => self.possible(),
            Self::Values(table) => bound_by_all(&table.rows),
            Self::Union(branches) => {
                let each = branches.iter().map(|branch| branch.certain.clone());
                each.reduce(|a, b| &a & &b).unwrap_or_default()
            }
            Self::Optional { sides, .. } => sides[0].certain.clone(),
            Self::Extend { inner, variable, value }
                if value.expr.constant().is_some()
                    || value.expr.field().is_some_and(|name| inner.certain.contains(name)) =>
            {
                &inner.certain | &[variable.clone()].into()
            }
            Self::Group(group) => &group.inner.certain & &group.kept(),
            _ => self.passed_on(|node| &node.certain),
        }
    }

    fn computed(&self) -> Names {
        match self {
            Self::Extend { inner, variable, value }
                if value.expr.constant().is_none()
                    && value.expr.field().is_none_or(|name| inner.computed.contains(name)) =>
            {
                &inner.computed | &[variable.clone()].into()
            }
            _ => self.passed_on(|node| &node.computed),
        }
    }

    /// Those of some variables of the parts that reach the solutions, together with any aggregates.
    fn passed_on(&self, names: fn(&Node) -> &Names) -> Names {
        match self {
            Self::Atom(_) | Self::Path(_) | Self::NamedGraphs(_) | Self::Values(_) => Names::new(),
            Self::Join(parts) | Self::Union(parts) => all_of(parts, names),
            Self::Optional { sides, .. } => all_of(&**sides, names),
            Self::Minus { sides, .. } => names(&sides[0]).clone(),
            Self::Filter { inner, .. } | Self::Extend { inner, .. } => names(inner).clone(),
            Self::Project { inner, columns } => renamed(names(inner), columns),
            Self::Group(group) => {
                let aggregates = group.aggregates().iter().map(|it| it.variable.clone());
                &(names(&group.inner) & &group.kept()) | &aggregates.collect()
            }
        }
    }

    fn unique(&self) -> Option<Names> {
        let of_joined = |parts: &[Node]| {
            let always_bound =
                |part: &Node| part.unique.clone().filter(|it| it.is_subset(&part.certain));
            parts.iter().try_fold(Names::new(), |all, part| Some(&all | &always_bound(part)?))
        };
        match self {
            Self::Atom(_) | Self::Path(_) | Self::NamedGraphs(_) => Some(self.possible()),
            Self::Values(table) => (table.rows.len() < 2).then(Names::new),
            Self::Join(parts) => of_joined(parts),
            Self::Optional { sides, .. } => of_joined(&**sides),
            Self::Union(_) => None,
            Self::Minus { sides, .. } => sides[0].unique.clone(),
            Self::Filter { inner, .. } | Self::Extend { inner, .. } => inner.unique.clone(),
            Self::Project { inner, columns } => {
                let is_kept = |name: &Name| columns.iter().any(|[from, _]| from == name);
                let is_renaming = columns.iter().any(|[from, to]| from != to);
                let stays = |unique: &Names| {
                    unique.iter().all(is_kept) && (!is_renaming || unique.is_subset(&inner.certain))
                };
                inner.unique.as_ref().filter(|it| stays(it)).map(|it| renamed(it, columns))
            }
            Self::Group(group) => match &group.output {
                Output::Slice(slice) if !slice.is_distinct => None,
                _ => Some(group.kept()),
            },
        }
    }
}

fn renamed(names: &Names, columns: &[[Name; 2]]) -> Names {
    columns.iter().filter(|[from, _]| names.contains(from)).map(|[_, to]| to.clone()).collect()
}

impl Node {
    /// The nodes whose solutions it works on, without those inside `EXISTS`.
    pub fn parts(&self) -> Vec<&Self> {
        use Operator as O;
        match &self.operator {
            O::Atom(_) | O::Path(_) | O::NamedGraphs(_) | O::Values(_) => Vec::new(),
            O::Join(parts) | O::Union(parts) => parts.iter().collect(),
            O::Optional { sides, .. } | O::Minus { sides, .. } => sides.iter().collect(),
            O::Filter { inner, .. } | O::Extend { inner, .. } | O::Project { inner, .. } => {
                vec![inner]
            }
            O::Group(group) => [&group.inner].into_iter().chain(&group.domain).collect(),
        }
    }

    /// The `EXISTS` in its own expression.
    pub fn exists(&self) -> &[Exists] {
        match &self.operator {
            Operator::Optional { condition: Some(formula), .. }
            | Operator::Filter { condition: formula, .. }
            | Operator::Extend { value: formula, .. } => &formula.exists,
            _ => &[],
        }
    }

    /// This node and all below it, each after its parts.
    pub fn all(&self) -> Vec<&Self> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(&node) = all.get(next) {
            all.extend(node.parts());
            all.extend(node.exists().iter().map(|exists| &exists.pattern));
            next += 1;
        }
        all.reverse();
        all
    }

    pub fn groups(&self) -> Vec<&Group> {
        let groups = self.all().into_iter().filter_map(|node| match &node.operator {
            Operator::Group(group) => Some(&**group),
            _ => None,
        });
        groups.collect()
    }
}

/// A row under the names that a projection gives, unless two values for one name differ.
pub fn project(row: &Fields, columns: &[[Name; 2]]) -> Option<Fields> {
    let mut projected = Fields::with_capacity(columns.len());
    for [from, to] in columns {
        if let Some(value) = row.get(from) {
            if projected.get(to).is_some_and(|other| other != value) {
                return None;
            }
            projected.set(to.clone(), value.clone());
        }
    }
    Some(projected)
}
