//! The players, and which nest each one has.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Weak;

use anyhow::{Result, anyhow};
use governor::{DefaultDirectRateLimiter, RateLimiter};
use throng::glam::{DVec2, UVec2};
use throng::{Command, NestState, World};
use throng_protocol::{ColonyFacts, Leader, ServerMessage, clean_name};

use super::sites::Sites;
use crate::limits::DROPS;
use crate::options::Options;
use crate::store::{Batch, Player, PlayerKey};

/// The most players without a nest who are remembered. Beyond that, the one who left first is forgotten.
const MAX_DEPARTED: usize = 20_000;
const TOKEN_BYTES: usize = 16;

/// A request for a nest, or for a new name.
pub(crate) struct Joining {
    pub name: String,
    pub token: Option<String>,
    /// The address that the limit on nests counts by, if there is one.
    pub client: Option<IpAddr>,
    /// Lives for as long as the connection does.
    pub connection: Weak<()>,
}

/// What is known of a player who has a nest, beyond what is stored.
struct Owner {
    key: PlayerKey,
    connections: Vec<Weak<()>>,
    /// The last tick on which the player was connected.
    seen_tick: u64,
    /// The address that the nest counts against: the first that the player has joined from since the server started.
    client: Option<IpAddr>,
    drop_rate: DefaultDirectRateLimiter,
}

impl Owner {
    fn new(key: PlayerKey, seen_tick: u64) -> Self {
        Self { key, connections: Vec::new(), seen_tick, client: None, drop_rate: RateLimiter::direct(DROPS) }
    }
}

/// Every player that the world remembers. Each change goes into the turn's batch, beside the commands that it took.
pub(super) struct Players {
    /// The colony's name in the scene.
    colony: String,
    cells: UVec2,
    /// The slots in the pool of nests.
    capacity: usize,
    sites: Sites,
    grace_ticks: u64,
    all: HashMap<PlayerKey, Player>,
    /// The players who have nests, by slot.
    owners: BTreeMap<u32, Owner>,
    max_per_address: usize,
    tick_rate: u64,
    /// No nest is founded before this tick, since the last attempt found no slot.
    next_founding_tick: u64,
}

/// Returns the nest in `slot`, from a list in order of slot.
fn nest_in(nests: &[NestState], slot: u32) -> Option<&NestState> {
    nests.binary_search_by_key(&slot, |nest| nest.slot).ok().map(|index| &nests[index])
}

/// Returns all the food that a player's ants have brought home.
fn harvest_of(player: &Player, nests: &[NestState]) -> u64 {
    let nest = player.slot.and_then(|slot| nest_in(nests, slot));
    player.earlier_harvest + nest.map_or(0, |nest| nest.delivered.saturating_sub(player.delivered_before))
}

fn new_token() -> Result<String> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("the system has no random numbers: {error}"))?;
    Ok(hex::encode(bytes))
}

impl Players {
    /// Takes on the `stored` players. Those who have nests get a whole period of grace from `tick`.
    pub fn new(
        colony: String,
        facts: &ColonyFacts,
        options: &Options,
        stored: Vec<(PlayerKey, Player)>,
        tick: u64,
    ) -> Result<Self> {
        let owners = stored.iter().filter_map(|(key, player)| Some((player.slot?, Owner::new(*key, tick)))).collect();
        Ok(Self {
            colony,
            cells: facts.cells.into(),
            capacity: facts.nests as usize,
            sites: Sites::new(facts.cells, facts.nests)?,
            grace_ticks: u64::from(options.grace) * u64::from(facts.tick_rate),
            all: stored.into_iter().collect(),
            owners,
            max_per_address: options.max_per_address as usize,
            tick_rate: facts.tick_rate.into(),
            next_founding_tick: 0,
        })
    }

    /// Returns the middle of a cell, in points.
    pub fn point_of(&self, world: &World, cell: [u32; 2]) -> DVec2 {
        (UVec2::from(cell).as_dvec2() + 0.5) * world.size() / self.cells.as_dvec2()
    }

    /// Returns how many players with nests are connected.
    pub fn connected(&self) -> usize {
        self.owners.values().filter(|owner| !owner.connections.is_empty()).count()
    }

    /// Returns the name of the player who has the nest in `slot`, or nothing.
    pub fn name_at(&self, slot: u32) -> &str {
        self.owners.get(&slot).map_or("", |owner| &self.all[&owner.key].name)
    }

    /// Returns the players who have nests, with the largest harvest first.
    pub fn ranking(&self, nests: &[NestState]) -> Vec<(PlayerKey, Leader)> {
        let row = |(&slot, owner): (&u32, &Owner)| {
            let player = &self.all[&owner.key];
            (
                owner.key,
                Leader { name: player.name.clone(), harvest: harvest_of(player, nests), slot, cell: player.cell },
            )
        };
        let mut rows: Vec<_> = self.owners.iter().map(row).collect();
        rows.sort_by_key(|(_, leader)| std::cmp::Reverse(leader.harvest));
        rows
    }

    /// Counts a drop of food by a player, or returns why there may be none.
    pub fn admit_drop(&self, key: &PlayerKey) -> Result<(), &'static str> {
        let owner = self.all.get(key).and_then(|player| self.owners.get(&player.slot?));
        let owner = owner.ok_or("Only a player with a nest may drop food.")?;
        owner.drop_rate.check().map_err(|_| "That is too much food at once.")
    }

    /// Gives a connection its player's nest, founding one if need be, and returns the reply.
    pub fn join(&mut self, world: &mut World, joining: Joining, batch: &mut Batch) -> Result<ServerMessage> {
        // A token that the world does not know is replaced, so nobody can choose a weak one.
        let known = joining.token.filter(|token| self.all.contains_key(&PlayerKey::of_token(token)));
        let token = known.map_or_else(new_token, Ok)?;
        let key = PlayerKey::of_token(&token);
        let mut player = self.all.get(&key).cloned().unwrap_or_default();
        let slot = match player.slot {
            Some(slot) => slot,
            None => {
                if joining.client.is_some_and(|client| self.nests_of(client) >= self.max_per_address) {
                    return Ok(ServerMessage::NoNest { reason: "Your address has too many nests.".into() });
                }
                let old_site = self.all.get(&key).map(|player| player.cell);
                let Some(nest) = self.find_nest(world, old_site)? else {
                    return Ok(ServerMessage::NoNest { reason: "Every nest is taken.".into() });
                };
                player.slot = Some(nest.slot);
                player.cell = nest.cell;
                player.delivered_before = nest.delivered;
                player.changed_tick = world.tick();
                tracing::info!(slot = nest.slot, is_returning = old_site.is_some(), "a player has a nest");
                nest.slot
            }
        };
        let owner = self.owners.entry(slot).or_insert_with(|| Owner::new(key, world.tick()));
        owner.client = owner.client.or(joining.client);
        if !owner.connections.iter().any(|known| known.ptr_eq(&joining.connection)) {
            owner.connections.push(joining.connection);
        }

        let name = clean_name(&joining.name);
        if !name.is_empty() {
            player.name = name;
        } else if player.name.is_empty() {
            player.name = format!("Nest {slot}");
        }
        let reply = ServerMessage::Joined { token, name: player.name.clone(), slot, cell: player.cell };
        self.save(key, player, batch);
        Ok(reply)
    }

    fn nests_of(&self, client: IpAddr) -> usize {
        self.owners.values().filter(|owner| owner.client == Some(client)).count()
    }

    /// Founds a nest, or else picks a wild one: an inhabited nest that has no player.
    fn find_nest(&mut self, world: &mut World, old_site: Option<[u32; 2]>) -> Result<Option<NestState>> {
        let nests = world.nests(&self.colony)?;
        let inhabited = || nests.iter().filter(|nest| !nest.abandoned);
        let may_have_slot = inhabited().count() < self.capacity && world.tick() >= self.next_founding_tick;
        if may_have_slot && let Some(site) = self.sites.free_site(&nests, old_site) {
            if let Some(slot) = world.found_nest(&self.colony, self.point_of(world, site))? {
                return Ok(nest_in(&world.nests(&self.colony)?, slot).copied());
            }
            // The ants of every abandoned nest are still on their way home. Each attempt is a command in the log.
            self.next_founding_tick = world.tick() + self.tick_rate;
        }
        // A nest is abandoned by its place, so one that shares its cell cannot be a player's.
        let is_alone = |nest: &NestState| inhabited().filter(|other| other.cell == nest.cell).count() == 1;
        Ok(inhabited().find(|nest| !self.owners.contains_key(&nest.slot) && is_alone(nest)).copied())
    }

    /// Abandons the nests of players who have been away for longer than the period of grace.
    pub fn abandon_deserted_nests(&mut self, world: &mut World, batch: &mut Batch) -> Result<()> {
        let tick = world.tick();
        let mut deserted = Vec::new();
        for owner in self.owners.values_mut() {
            owner.connections.retain(|connection| connection.strong_count() > 0);
            if !owner.connections.is_empty() {
                owner.seen_tick = tick;
            } else if tick > owner.seen_tick + self.grace_ticks {
                deserted.push(self.all[&owner.key].cell);
            }
        }
        if deserted.is_empty() {
            return Ok(());
        }
        for cell in deserted {
            world.apply(Command::abandon_nest(&self.colony, self.point_of(world, cell)))?;
        }
        self.release_abandoned_nests(&world.nests(&self.colony)?, tick, batch);
        Ok(())
    }

    /// Parts each abandoned nest from its player, who keeps the harvest. A scene's event may have abandoned it.
    pub fn release_abandoned_nests(&mut self, nests: &[NestState], tick: u64, batch: &mut Batch) {
        for nest in nests.iter().filter(|nest| nest.abandoned) {
            let Some(owner) = self.owners.remove(&nest.slot) else { continue };
            let player = &self.all[&owner.key];
            let earlier_harvest = harvest_of(player, nests);
            self.save(owner.key, Player { slot: None, earlier_harvest, changed_tick: tick, ..player.clone() }, batch);
            tracing::info!(slot = nest.slot, harvest = earlier_harvest, "a nest is abandoned");
            self.forget_excess(batch);
        }
    }

    fn save(&mut self, key: PlayerKey, player: Player, batch: &mut Batch) {
        batch.players.push((key, Some(player.clone())));
        self.all.insert(key, player);
    }

    /// Forgets the player who left first, if too many have left.
    fn forget_excess(&mut self, batch: &mut Batch) {
        if self.all.len() - self.owners.len() <= MAX_DEPARTED {
            return;
        }
        let departed = self.all.iter().filter(|(_, player)| player.slot.is_none());
        if let Some((&key, _)) = departed.min_by_key(|(_, player)| player.changed_tick) {
            self.all.remove(&key);
            batch.players.push((key, None));
        }
    }
}
