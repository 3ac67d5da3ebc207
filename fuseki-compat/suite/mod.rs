//! Triplewire in front of real stores. Most tests here run once on each.

mod access;
mod answers;
mod batches;
mod counting;
mod endpoints;
mod exactness;
mod faults;
mod framework;
mod front_ends;
mod generic;
mod live;
mod mirror;
mod other_writers;
mod patches;
mod reconcile;
mod refusals;
mod regexes;
mod relay;
mod rules;
mod shortcuts;
mod terms;

macro_rules! on_each_store {
    ($($test:ident: $run:path,)*) => {
        on_each_store!(jena, Jena, has_stores, "needs STORES"; $($test: $run,)*);
        on_each_store!(virtuoso, Virtuoso, has_stores, "needs STORES"; $($test: $run,)*);
        on_each_store!(oxigraph, Oxigraph, has_stores, "needs STORES"; $($test: $run,)*);
        on_each_store!(fuseki_itself, Fuseki, has_fuseki_jar, "needs FUSEKI_JAR"; $($test: $run,)*);
    };
    ($name:ident, $kind:ident, $need:ident, $why:literal; $($test:ident: $run:path,)*) => {
        mod $name {
            use super::*;
            $(
                #[test]
                #[cfg_attr(not($need), ignore = $why)]
                fn $test() {
                    $run(crate::harness::Kind::$kind)
                }
            )*
        }
    };
}

on_each_store! {
    answers_and_data_are_those_of_the_store: answers::compare,
    a_query_may_have_a_long_url: answers::long_url,
    the_guide_works: answers::guide,
    python_clients_work_unchanged: answers::python_clients,
    w3c_updates_fire_the_difference: exactness::w3c,
    random_updates_fire_the_difference: exactness::random,
    the_history_of_schema_org_fires_the_difference: exactness::schema_org,
    large_changes_are_whole: exactness::large,
    documents_fire_the_difference: exactness::documents,
    terms_fire_in_their_stored_form: terms::stored_forms,
    terms_with_trailing_zeros_can_be_deleted: terms::padded_decimals,
    many_terms_at_once_fire_as_one_would: terms::many,
    earlier_data_can_be_deleted: terms::earlier_data,
    a_refused_term_holds_up_nothing: terms::refused,
    a_refused_request_keeps_the_value_that_it_replaced: terms::rolled_back,
    published_inputs_store_their_right_values: terms::inputs,
    iris_beyond_the_rfc_fire: terms::loose_iris,
    rewritten_iris_fire: terms::rewritten,
    expressions_lose_no_data: rules::expressions,
    regular_expressions_mean_what_they_mean_to_the_store: regexes::compare,
    a_filter_on_iris_is_a_lookup: rules::filtered_lookup,
    spellings_reach_the_store: terms::spellings,
    computed_values_are_stored_as_fired: terms::computed,
    rules_read_the_store_around_their_request: rules::before_and_after,
    standing_queries_fire_the_difference_of_their_results: rules::standing,
    subscriptions_follow_all_writers: live::subscriptions,
    views_follow_all_writers: live::views,
    a_view_is_filled_and_mended_with_blank_nodes: live::view_of_blank_nodes,
    a_view_keeps_a_value_that_it_gives_in_another_spelling: live::view_of_two_spellings,
    an_aggregate_does_not_read_its_group: live::large_group,
    the_store_counts_for_a_triggers_aggregate: counting::compare,
    a_standing_query_reads_only_around_the_change: rules::local,
    a_failing_rule_query_is_retried_and_then_refuses_the_write: rules::failing,
    a_join_fetches_little_however_it_is_written: rules::join_order,
    a_union_default_graph_is_heeded: rules::union_default_graph,
    the_stores_own_functions_work: rules::own_functions,
    concurrent_increments_are_all_counted: batches::counter,
    waiting_writes_share_a_transaction: batches::sharing,
    unwatched_writes_are_not_read_without_a_change_feed: batches::unwatched,
    a_cut_connection_loses_and_invents_nothing: faults::cuts,
    kill_9_loses_and_invents_nothing: faults::kills,
    a_restart_borrows_no_credentials: faults::lost_credentials,
    an_outage_is_reported_and_survived: faults::outage,
    credentials_and_tls: access::credentials,
    no_write_passes_unseen: access::side_doors,
    a_takeover_mails_every_address: framework::takeover,
    an_actions_update_happens_once: framework::updates_once,
    conditions_and_backfill_read_the_store: framework::conditions_and_backfill,
    an_action_updates_it_as_another_endpoint: framework::other_endpoint,
    the_first_follower_finds_all_changes: framework::change_feed,
    users_reach_the_store_as_triplewire: framework::users,
    other_writers_lose_no_increment: other_writers::counter,
    a_seat_that_was_taken_meanwhile_is_not_claimed: other_writers::seat,
    a_late_copy_of_a_write_changes_nothing: other_writers::late_copy,
    the_known_quads_spare_lookups: shortcuts::known_quads,
    an_empty_pattern_spares_lookups: shortcuts::empty_patterns,
    property_functions_match_what_they_match_in_the_store: other_writers::property_functions,
    a_store_must_prove_its_kind: other_writers::wrong_kind,
    random_outside_writes_fire_the_difference: reconcile::random,
    a_scan_never_fires_our_own_writes: reconcile::beside_own_writes,
    rules_see_outside_writes: reconcile::rules,
    rules_see_an_outside_transaction_whole: reconcile::transactions,
    a_graph_that_a_scan_cannot_see_is_not_deleted: reconcile::hidden_graphs,
    known_quads_follow_unwatched_writes: reconcile::without_a_change_feed,
    a_watched_store_is_never_written: reconcile::watching,
    a_change_feed_can_be_applied: patches::feed,
    front_ends_fire_each_change_once: front_ends::random,
    front_ends_take_turns: front_ends::concurrent,
    a_refused_request_changes_and_fires_nothing: refusals::every_way_to_write,
    random_shapes_fire_the_difference_of_their_reports: refusals::random_shapes,
    an_outside_write_fires_a_refusing_rule: refusals::outside_writes,
    a_claim_that_was_overtaken_is_refused: refusals::overtaken_claim,
    of_two_claims_one_is_refused: refusals::concurrent_claims,
    a_commit_can_be_reverted: refusals::reverts,
    the_user_is_the_name_that_the_store_accepts: refusals::names,
}

on_each_store! { jena_front_ends, Jena, has_stores, "needs STORES";
    a_write_of_a_killed_front_end_fires_once: front_ends::killed_in_a_write,
    a_value_that_no_rule_reads_settles_no_write: front_ends::killed_beside_an_unread_value,
    a_front_end_that_has_lost_the_store_holds_up_no_other: front_ends::cut_off_from_the_store,
    a_new_store_name_fires_nothing_again: front_ends::renamed,
    kills_and_pauses_lose_and_repeat_nothing: front_ends::kills,
    only_a_front_end_with_peers_needs_nats: front_ends::without_nats,
    a_front_end_fires_nothing_that_it_has_missed: front_ends::missed_changes,
    front_ends_of_two_stores_share_nothing: front_ends::two_stores,
}

on_each_store! { oxigraph_counts, Oxigraph, has_stores, "needs STORES";
    each_solution_has_its_own_random_value: counting::random_values,
}

on_each_store! { jena_layouts, Jena, has_stores, "needs STORES";
    unnamed_services_are_found: endpoints::unnamed,
    a_store_without_updates_is_not_ready: endpoints::without_updates,
    a_union_is_heeded_before_it_has_a_graph: endpoints::union_without_named_graphs,
}

on_each_store! { generic_jena, Jena, has_stores, "needs STORES";
    its_terms_fire_once: generic::without_its_dialect,
}

on_each_store! { generic_oxigraph, Oxigraph, has_stores, "needs STORES";
    its_terms_fire_once: generic::without_its_dialect,
}

on_each_store! { rdflib, Rdflib, has_stores, "needs STORES";
    the_store_counts_for_a_triggers_aggregate: counting::compare,
    random_updates_leave_the_same_data: generic::random,
    a_refused_request_changes_and_fires_nothing: refusals::every_way_to_write,
    random_shapes_fire_the_difference_of_their_reports: refusals::random_shapes,
    an_outside_write_fires_a_refusing_rule: refusals::outside_writes,
    a_claim_that_was_overtaken_is_refused: refusals::overtaken_claim,
    of_two_claims_one_is_refused: refusals::concurrent_claims,
    a_commit_can_be_reverted: refusals::reverts,
    its_terms_fire_once: generic::without_its_dialect,
    other_writers_lose_no_increment: other_writers::counter,
    a_seat_that_was_taken_meanwhile_is_not_claimed: other_writers::seat,
    a_store_must_prove_its_kind: other_writers::wrong_kind,
    front_ends_fire_each_change_once: front_ends::random,
    random_outside_writes_fire_the_difference: reconcile::random,
    a_watched_store_is_never_written: reconcile::watching,
    a_change_feed_can_be_applied: patches::feed,
}
