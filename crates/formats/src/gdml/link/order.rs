//! An order in which parts come before what holds them.

use crate::error::excerpt;

/// Items of which each holds the next, and the last the first; each with the number of its links followed so far.
pub(super) struct Cycle(Vec<(usize, usize)>);

impl Cycle {
    /// The last item, and which of its links leads back to the first.
    pub fn closing_link(&self) -> (usize, usize) {
        let (item, followed) = self.0[self.0.len() - 1];
        (item, followed - 1)
    }

    pub fn describe<'a>(&self, kind: &str, name: impl Fn(usize) -> &'a String) -> String {
        const SHOWN: usize = 5;
        let between: Vec<_> = self.0[1..]
            .iter()
            .take(SHOWN)
            .map(|step| excerpt(name(step.0)))
            .collect();
        let through = if between.is_empty() { "" } else { ", through " };
        let more = if self.0.len() > SHOWN + 1 {
            " and others"
        } else {
            ""
        };
        format!(
            "the {kind} {} contains itself{through}{}{more}",
            excerpt(name(self.0[0].0)),
            between.join(", ")
        )
    }
}

/// Keeps the order of `0..count` where it can. The search has its own stack, so chains may be of any length.
pub(super) fn parts_first<'a>(
    count: usize,
    parts: impl Fn(usize) -> &'a Vec<usize>,
) -> Result<Vec<usize>, Cycle> {
    let (mut seen, mut done) = (vec![false; count], vec![false; count]);
    let mut order = Vec::with_capacity(count);
    let mut path = Vec::new();
    for start in 0..count {
        if !std::mem::replace(&mut seen[start], true) {
            path.push((start, 0));
        }
        while let Some((item, followed)) = path.last_mut() {
            let Some(&part) = parts(*item).get(*followed) else {
                done[*item] = true;
                order.push(*item);
                path.pop();
                continue;
            };
            *followed += 1;
            if !std::mem::replace(&mut seen[part], true) {
                path.push((part, 0));
            } else if !done[part] {
                return Err(Cycle(
                    path.into_iter().skip_while(|step| step.0 != part).collect(),
                ));
            }
        }
    }
    Ok(order)
}
