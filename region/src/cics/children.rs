//! The child tasks of RUN TRANSID.
//!
//! A child runs when its parent next waits, fetches or ends. That is one of the orders that CICS allows, and it is the
//! same each time.

use std::collections::VecDeque;

use zreplay_calls::{ArgKey, cics};
use zreplay_runtime::{Channel, Request};

use super::{Done, raise};
use crate::Shared;

/// Of a token, and of a channel's name.
const NAME_LEN: usize = 16;
const MOST_UNFETCHED: usize = 10_000;

/// A child task that is to run.
pub struct Child {
    pub transaction: String,
    pub channel: Option<Channel>,
    /// Its parent keeps the region's data meanwhile.
    pub is_shut_out: bool,
    /// Nothing runs in the background, so it must run the tasks that it waits for.
    pub is_alone: bool,
}

pub struct Reply {
    /// `None` if it ended normally.
    pub abend_code: Option<String>,
    pub channel: Option<Channel>,
}

pub type RunChild = Box<dyn FnMut(Child) -> Result<Reply, String>>;

pub struct Children {
    run: RunChild,
    count: u64,
    /// The token, unless it has been freed, and the transaction and channel of each.
    waiting: VecDeque<(Option<String>, String, Option<Channel>)>,
    ended: VecDeque<(String, Reply)>,
}

impl Children {
    pub fn new(run: RunChild) -> Self {
        Self { run, count: 0, waiting: VecDeque::new(), ended: VecDeque::new() }
    }

    pub fn run_waiting(&mut self, is_shut_out: bool, is_alone: bool) -> Result<(), String> {
        while let Some((token, transaction, channel)) = self.waiting.pop_front() {
            let reply = (self.run)(Child { transaction, channel, is_shut_out, is_alone })?;
            self.ended.extend(token.map(|token| (token, reply)));
        }
        Ok(())
    }

    /// Before a FETCH, the waiting children must have run.
    pub(crate) fn answer(&mut self, request: &mut Request<'_>, region: &Shared) -> Done {
        let given = request.input(ArgKey::Named("CHILD")).unwrap_or_default();
        let token = request.codepage().decode(&given[..given.len().min(NAME_LEN)]);
        let ended = self.ended.iter().position(|it| it.0 == token);
        match request.command().verb {
            "RUN TRANSID" => self.start(request, region),
            "FETCH ANY" if self.count == 0 => raise("INVREQ", 52),
            "FETCH ANY" => match self.ended.pop_front() {
                Some((token, reply)) => hand_over(request, &token, reply),
                None => raise("NOTFND", 1),
            },
            "FETCH CHILD" => match ended.and_then(|it| self.ended.remove(it)) {
                Some((token, reply)) => hand_over(request, &token, reply),
                None if self.has_given(&token) => raise("INVREQ", 51),
                None => raise("INVREQ", 50),
            },
            _ if !self.has_given(&token) => raise("INVREQ", 50),
            _ => {
                self.ended.retain(|it| it.0 != token);
                self.waiting.iter_mut().for_each(|it| drop(it.0.take_if(|it| *it == token)));
                Ok(())
            }
        }
    }

    fn has_given(&self, token: &str) -> bool {
        token.parse().is_ok_and(|number| (1..=self.count).contains(&number))
    }

    fn start(&mut self, request: &mut Request<'_>, region: &Shared) -> Done {
        let transaction = request.resource().to_owned();
        if region.program_of(&transaction).is_none() {
            return raise("TRANSIDERR", 1);
        } else if self.waiting.len() + self.ended.len() == MOST_UNFETCHED {
            return Err(format!("a task can have {MOST_UNFETCHED} unfetched children").into());
        }
        self.count += 1;
        let token = format!("{:0NAME_LEN$}", self.count);
        request.set_text("CHILD", NAME_LEN, &token);
        self.waiting.push_back((Some(token), transaction, request.copy_channel()));
        Ok(())
    }
}

fn hand_over(request: &mut Request<'_>, token: &str, reply: Reply) -> Done {
    let status = cics::dfhvalue(if reply.abend_code.is_some() { "ABEND" } else { "NORMAL" });
    request.set_integer(ArgKey::Named("COMPSTATUS"), status.unwrap_or_default().into());
    request.set_text("ABCODE", 4, &reply.abend_code.unwrap_or_default());
    request.set_text("ANY", NAME_LEN, token);
    let mut name = String::new();
    if let Some(channel) = reply.channel {
        name = format!("DFHCHILD{}", &token[NAME_LEN / 2..]);
        request.adopt_channel(&name, channel);
    }
    request.set_text("CHANNEL", NAME_LEN, &name);
    Ok(())
}
