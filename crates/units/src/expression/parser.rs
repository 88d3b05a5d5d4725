//! Precedence climbing, with the value computed on the way.

use super::{Evaluator, symbols, whole_number};
use crate::UnitError;

/// The deepest nesting of brackets, calls and signs.
const MAX_DEPTH: usize = 200;
/// Only a power binds tighter than a sign: −1^2 is −1.
const POWER: u8 = 7;

/// Spelling, precedence and meaning; a spelling comes before any that starts it. All group from the left, as in CLHEP:
/// 2^3^2 is 64.
type Operator = (&'static str, u8, fn(f64, f64) -> f64);
const OPERATORS: [Operator; 14] = [
    ("**", POWER, f64::powf),
    ("^", POWER, f64::powf),
    ("*", 6, |a, b| a * b),
    ("/", 6, |a, b| a / b),
    ("+", 5, |a, b| a + b),
    ("-", 5, |a, b| a - b),
    ("<=", 4, |a, b| f64::from(a <= b)),
    (">=", 4, |a, b| f64::from(a >= b)),
    ("<", 4, |a, b| f64::from(a < b)),
    (">", 4, |a, b| f64::from(a > b)),
    ("==", 3, |a, b| f64::from(a == b)),
    ("!=", 3, |a, b| f64::from(a != b)),
    ("&&", 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
    ("||", 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
];

pub(super) struct Parser<'a> {
    names: &'a Evaluator,
    /// What is not yet read.
    pub rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(names: &'a Evaluator, text: &'a str) -> Self {
        Self {
            names,
            rest: text,
            depth: 0,
        }
    }

    pub fn whole(mut self) -> Result<f64, UnitError> {
        let value = self.expression(0)?;
        if self.rest.trim_start().is_empty() {
            Ok(value)
        } else {
            Err(self.expected("an operator such as `*`"))
        }
    }

    /// Reads `[i,j]`, and appends `_{i-1}_{j-1}` to `name`.
    pub fn indices(&mut self, name: &mut String) -> Result<(), UnitError> {
        self.require("[")?;
        loop {
            let index = whole_number(self.expression(0)?)?;
            name.push('_');
            name.push_str(&(index - 1).to_string());
            if !self.accept(",") {
                return self.require("]");
            }
        }
    }

    /// Reads on while operators have at least the precedence `least`.
    fn expression(&mut self, least: u8) -> Result<f64, UnitError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let cause = format!("nested deeper than the limit of {MAX_DEPTH}");
            return Err(UnitError::new(cause));
        }
        let mut value = finite(self.operand()?)?;
        loop {
            self.rest = self.rest.trim_start();
            match OPERATORS.iter().find(|row| self.rest.starts_with(row.0)) {
                Some(&(spelling, precedence, apply)) if precedence >= least => {
                    self.rest = &self.rest[spelling.len()..];
                    value = finite(apply(value, self.expression(precedence + 1)?))?;
                }
                _ => break,
            }
        }
        self.depth -= 1;
        Ok(value)
    }

    fn operand(&mut self) -> Result<f64, UnitError> {
        if self.accept("-") {
            Ok(-self.expression(POWER)?)
        } else if self.accept("+") {
            self.expression(POWER)
        } else if self.accept("(") {
            let value = self.expression(0)?;
            self.require(")").map(|()| value)
        } else {
            match self.rest.as_bytes().first() {
                Some(b'0'..=b'9' | b'.') => self.number(),
                Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => self.named(),
                _ => Err(self.expected("a number or a name")),
            }
        }
    }

    fn number(&mut self) -> Result<f64, UnitError> {
        let start = self.rest;
        let value = if self.accept("0x") || self.accept("0X") {
            let digits = self.take_while(|c| c.is_ascii_hexdigit());
            u64::from_str_radix(digits, 16).ok().map(|n| n as f64)
        } else {
            self.take_while(|c| c.is_ascii_digit() || c == '.');
            if let Some(exponent) = self.rest.strip_prefix(['e', 'E']) {
                let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
                if digits.starts_with(|c: char| c.is_ascii_digit()) {
                    self.rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
                }
            }
            start[..start.len() - self.rest.len()].parse().ok()
        };
        value.ok_or_else(|| Self::new(self.names, start).expected("a number"))
    }

    /// A constant, an element of a matrix or a call.
    fn named(&mut self) -> Result<f64, UnitError> {
        let name = self.take_while(is_in_name);
        if self.accept("(") {
            return self.call(name);
        }
        if !self.rest.starts_with('[') {
            return self.names.get(name).ok_or_else(|| self.names.unknown(name));
        }
        let mut element = name.to_owned();
        while self.rest.starts_with('[') {
            self.indices(&mut element)?;
            element.push_str(self.take_while(is_in_name));
        }
        self.names.get(&element).ok_or_else(|| {
            UnitError::new(format!(
                "`{name:.100}` is no matrix or has no such element; indices count from 1"
            ))
        })
    }

    fn call(&mut self, name: &str) -> Result<f64, UnitError> {
        let mut arguments = vec![self.expression(0)?];
        while self.accept(",") {
            arguments.push(self.expression(0)?);
        }
        self.require(")")?;
        symbols::call(name, &arguments).ok_or_else(|| {
            let count = arguments.len();
            let plural = if count == 1 { "" } else { "s" };
            UnitError::new(format!(
                "there is no function `{name:.100}` of {count} argument{plural}"
            ))
        })
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn accept(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn require(&mut self, token: &str) -> Result<(), UnitError> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    fn expected(&self, what: &str) -> UnitError {
        let visible = self.rest.trim_start().chars().filter(|c| !c.is_control());
        UnitError::new(match visible.take(12).collect::<String>().as_str() {
            "" => format!("expected {what} at the end"),
            next => format!("expected {what} at `{next}`"),
        })
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn finite(value: f64) -> Result<f64, UnitError> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(UnitError::new("the value is not a finite number"))
    }
}
