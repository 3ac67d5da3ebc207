//! Stands between Triplewire and a store. It notes each request, and fails as a test tells it to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::harness::{Store, eventually};

#[derive(Clone, Debug)]
pub struct Call {
    /// The request line and the headers.
    head: String,
    body: Vec<u8>,
    answer_bytes: Arc<AtomicUsize>,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn line(&self) -> &str {
        self.head.lines().next().unwrap()
    }

    pub fn is_update(&self) -> bool {
        self.body.starts_with(b"update=")
            || self.header("content-type") == Some("application/sparql-update")
    }

    pub fn wait_for_answer(&self) {
        eventually("the store's answer", || {
            (self.answer_bytes.load(Ordering::SeqCst) > 0).then_some(())
        });
    }

    pub fn mentions(&self, word: &str) -> bool {
        String::from_utf8_lossy(&self.body).contains(word)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Pass,
    /// The store never gets the request.
    CutBefore,
    /// The store gets half of it.
    CutInside,
    /// The connection ends as the store starts on it.
    CutDuring,
    /// The connection ends, and the store gets the request a second later.
    DeliverLate,
    /// The store's answer is lost.
    CutAfter,
    /// The store's answer is replaced by this status.
    FailAfter(u16),
    /// The store never gets the request, and the answer is this status.
    Refuse(u16),
    /// No answer comes. The store gets the request or does not.
    Hang {
        delivers: bool,
    },
    Delay(Duration),
    /// Another store, at this port, gets the request.
    Divert(u16),
}

type Plan = Box<dyn FnMut(&Call) -> Deed + Send>;

pub struct Relay {
    pub url: String,
    state: Arc<Mutex<(Plan, Vec<Call>)>>,
}

impl Relay {
    pub fn to(store: &Store, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let relay =
            Self { url, state: Arc::new(Mutex::new((Box::new(|_| Deed::Pass), Vec::new()))) };
        let state = relay.state.clone();
        let port = store.port;
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                let tls = tls.clone();
                let decide = move |call: &Call| {
                    let (plan, calls) = &mut *state.lock().unwrap();
                    calls.push(call.clone());
                    plan(call)
                };
                thread::spawn(move || {
                    match tls.map(|config| ServerConnection::new(config).unwrap()) {
                        Some(tls) => {
                            let mut client = StreamOwned::new(tls, client);
                            serve(&mut client, port, decide)?;
                            client.conn.send_close_notify();
                            client.flush()
                        }
                        None => serve(client, port, decide),
                    }
                });
            }
        });
        relay
    }

    /// Also forgets the calls so far.
    pub fn plan(&self, plan: impl FnMut(&Call) -> Deed + Send + 'static) {
        *self.state.lock().unwrap() = (Box::new(plan), Vec::new());
    }

    /// Does this to one update, after letting `skipped` others pass.
    pub fn spoil_update(&self, skipped: usize, deed: Deed) {
        let mut updates = 0;
        self.plan(move |call| {
            updates += usize::from(call.is_update());
            if call.is_update() && updates == skipped + 1 { deed } else { Deed::Pass }
        });
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.lock().unwrap().1.clone()
    }

    /// How much the store has sent in answer to the calls.
    pub fn answer_bytes(&self) -> usize {
        self.calls().iter().map(|call| call.answer_bytes.load(Ordering::SeqCst)).sum()
    }

    pub fn updates(&self) -> usize {
        self.calls().iter().filter(|call| call.is_update()).count()
    }

    pub fn wait_for_updates(&self, count: usize) {
        eventually("an update at the relay", || (self.updates() >= count).then_some(()));
    }
}

/// One request for each connection, so that an answer ends where its connection does.
fn serve(client: impl Read + Write, port: u16, decide: impl Fn(&Call) -> Deed) -> io::Result<()> {
    let mut client = BufReader::new(client);
    let mut call = Call { head: String::new(), body: Vec::new(), answer_bytes: Arc::default() };
    while !call.head.ends_with("\r\n\r\n") {
        if client.read_line(&mut call.head)? == 0 {
            return Ok(());
        }
    }
    call.body = vec![0; call.header("content-length").map_or(0, |length| length.parse().unwrap())];
    client.read_exact(&mut call.body)?;
    let closing = |message: &[u8]| {
        let (line, rest) = message
            .split_at(message.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        [line, b"Connection: close\r\n", rest].concat()
    };
    let request = closing(&[call.head.as_bytes(), &call.body].concat());
    let deed = decide(&call);
    let port = if let Deed::Divert(other) = deed { other } else { port };
    let deliver = |bytes: &[u8]| {
        let mut store = TcpStream::connect(("127.0.0.1", port))?;
        store.write_all(bytes).map(|()| store)
    };
    let exchange = || {
        let mut answer = Vec::new();
        deliver(&request)?.read_to_end(&mut answer).map(|_| closing(&answer))
    };
    let status = |status| {
        let headers =
            "WWW-Authenticate: Basic realm=\"relay\"\r\nConnection: close\r\nContent-Length: 0";
        format!("HTTP/1.1 {status} No\r\n{headers}\r\n\r\n").into_bytes()
    };
    let answer = match deed {
        Deed::Pass | Deed::Divert(_) => exchange()?,
        Deed::Delay(time) => {
            thread::sleep(time);
            exchange()?
        }
        Deed::Refuse(code) => status(code),
        Deed::FailAfter(code) => exchange().map(|_| status(code))?,
        Deed::CutBefore => return Ok(()),
        Deed::CutInside => {
            return deliver(&request[..request.len() - call.body.len() / 2]).map(drop);
        }
        Deed::CutAfter => return exchange().map(drop),
        deed @ (Deed::CutDuring | Deed::DeliverLate) => {
            drop(client);
            thread::sleep(Duration::from_secs((deed == Deed::DeliverLate).into()));
            return exchange().map(drop);
        }
        Deed::Hang { delivers } => {
            delivers.then(exchange).transpose()?;
            return client.read_to_end(&mut Vec::new()).map(drop);
        }
    };
    call.answer_bytes.store(answer.len(), Ordering::SeqCst);
    client.get_mut().write_all(&answer)
}
