package dev.millrace.config;

import static dev.millrace.config.Setting.Type.COUNT;
import static dev.millrace.config.Setting.Type.DURATION;
import static dev.millrace.config.Setting.Type.FLAG;
import static dev.millrace.config.Setting.Type.NUMBER;
import static dev.millrace.config.Setting.Type.TEXT;
import static dev.millrace.config.Setting.Type.TEXTS;

import dev.millrace.change.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every setting of TiCDC's {@code replica_config}, from its release 6.5 on, and what Millrace does with it. */
public final class ReplicaSettings {

    private static final String EVENT_FILTER = "filter.event_filters[].";
    private static final String DISPATCHER = "sink.dispatchers[].";
    private static final String KAFKA = "sink.kafka_config.";
    private static final String CODEC = KAFKA + "codec_config.";
    private static final String LARGE_MESSAGE = KAFKA + "large_message_handle.";

    public static final SettingsTable TABLE = new SettingsTable(
            ErrorCode.INVALID_REPLICA_CONFIG,
            Stream.of(honoured(), sinkParameters(), ignored(), refused())
                    .flatMap(List::stream)
                    .flatMap(Function.identity())
                    .toList(),
            Map.of(
                    DISPATCHER + "dispatcher",
                    "partition",
                    DISPATCHER + "index_name",
                    "index",
                    "sink.file_index_digit",
                    "file_index_width",
                    "sink.advance_timeout",
                    "advance_timeout_in_sec"));

    private ReplicaSettings() {}

    private static List<Stream<Setting>> honoured() {
        return List.of(
                honour("", COUNT, "memory_quota"),
                honour("", FLAG, "case_sensitive force_replicate ignore_ineligible_table"),
                honour("", DURATION, "changefeed_error_stuck_duration"),
                honour("filter.", TEXTS, "rules"),
                honour(EVENT_FILTER, TEXTS, "matcher ignore_event ignore_sql"),
                honour(DISPATCHER, TEXTS, "matcher columns"),
                honour(DISPATCHER, TEXT, "topic partition index target_schema target_table"),
                honour("sink.column_selectors[].", TEXTS, "matcher columns"),
                honour("synced_status.", COUNT, "synced_check_interval checkpoint_interval"),
                Stream.of(
                        Setting.honoured("integrity.integrity_check_level", TEXT, "none", "correctness"),
                        Setting.honoured("integrity.corruption_handle_level", TEXT, "warn", "error")));
    }

    private static List<Stream<Setting>> sinkParameters() {
        return List.of(
                toSink("sink.", TEXT, "protocol schema_registry"),
                toSink("sink.", FLAG, """
                        only_output_updated_columns delete_only_output_handle_key_columns content_compatible
                        debezium_disable_schema"""),
                Stream.of(Setting.sinkParameter("sink.debezium.output_old_value", FLAG, "debezium-output-old-value")),
                toSink(KAFKA, NUMBER, "partition_num replication_factor max_message_bytes required_acks"),
                toSink(KAFKA, FLAG, """
                        auto_create_topic enable_tls insecure_skip_verify sasl_gssapi_disable_pafxfast
                        output_raw_change_event"""),
                toSink(KAFKA, TEXT, """
                        kafka_version kafka_client_id compression dial_timeout write_timeout read_timeout ca cert key
                        sasl_mechanism sasl_user sasl_password sasl_gssapi_auth_type sasl_gssapi_keytab_path
                        sasl_gssapi_kerberos_config_path sasl_gssapi_service_name sasl_gssapi_user sasl_gssapi_password
                        sasl_gssapi_realm sasl_oauth_client_id sasl_oauth_client_secret sasl_oauth_token_url
                        sasl_oauth_grant_type sasl_oauth_audience"""),
                toSink(KAFKA, TEXTS, "sasl_oauth_scopes"),
                toSink(CODEC, FLAG, "enable_tidb_extension avro_enable_watermark avro_include_before_value"),
                toSink(CODEC, NUMBER, "max_batch_size"),
                toSink(CODEC, TEXT, "avro_decimal_handling_mode avro_bigint_unsigned_handling_mode encoding_format"),
                toSink(LARGE_MESSAGE, TEXT, "large_message_handle_option large_message_handle_compression"));
    }

    private static List<Stream<Setting>> ignored() {
        return List.of(
                ignore("", "the source is not TiDB", """
                        check_gc_safe_point sql_mode enable_sync_point sync_point_interval sync_point_retention
                        active_active_progress_interval active_active_sync_stats_interval"""),
                ignore("", "for TiCDC's own workers", """
                        performance_mode enable_table_monitor event_collector_batch_count event_collector_batch_bytes
                        mounter.worker_num sink.encoder_concurrency sink.enable_kafka_sink_v2
                        sink.advance_timeout_in_sec"""),
                ignore("scheduler.", "a feed is never split across nodes", """
                        enable_table_across_nodes region_threshold region_per_span region_count_per_span
                        region_count_refresh_interval write_key_threshold scheduling_task_count_per_node
                        enable_splittable_check force_split balance_score_threshold min_traffic_percentage
                        max_traffic_percentage"""),
                ignore("consistent.", "there is no redo log, and a feed recovers from its source's log", """
                        level max_log_size flush_interval meta_flush_interval encoding_worker_num flush_worker_num
                        storage use_file_backend compression flush_concurrency spool_disk_quota
                        event_collector_batch_count memory_usage.memory_quota_percentage
                        memory_usage.event_cache_percentage"""),
                ignore("sink.", "for the Open and Simple protocols", """
                        open.output_old_value send_bootstrap_interval_in_sec send_bootstrap_in_msg_count
                        send_bootstrap_to_all_partition send_all_bootstrap_at_start"""),
                ignore("sink.", "for the storage sink", """
                        terminator date_separator enable_partition_separator file_index_width"""),
                ignore("sink.csv.", "for the storage sink", """
                        delimiter quote null include_commit_ts binary_encoding_method output_old_value
                        output_handle_key output_field_header"""),
                ignore("sink.cloud_storage_config.", "for the storage sink", """
                        worker_count flush_interval file_size spool_disk_quota spool_base_dir output_column_id
                        file_expiration_days file_cleanup_cron_spec flush_concurrency output_raw_change_event
                        use_table_id_as_path"""),
                ignore("sink.", "for TiCDC's MySQL sink", "safe_mode"),
                ignore("sink.mysql_config.", "for TiCDC's MySQL sink", """
                        worker_count max_txn_row max_multi_update_row max_multi_update_row_count
                        max_multi_update_row_size tidb_txn_mode time_zone write_timeout
                        read_timeout timeout async_ddl_timeout enable_batch_dml enable_multi_statement
                        enable_cache_prepared_statement"""),
                ignore("sink.pulsar_config.", "for the Pulsar sink", """
                        tls_certificate_path tls_private_key_path tls_certificate_file tls_key_file_path
                        tls_trust_certs_file_path pulsar_producer_cache_size pulsar_version compression_type
                        authentication_token connection_timeout operation_timeout batching_max_messages
                        batching_max_publish_delay send_timeout token_from_file basic_user_name basic_password
                        auth_tls_certificate_path auth_tls_private_key_path output_raw_change_event
                        oauth2.oauth2_issuer_url oauth2.oauth2_audience oauth2.oauth2_private_key
                        oauth2.oauth2_client_id oauth2.oauth2_scope"""));
    }

    private static List<Stream<Setting>> refused() {
        String asDebezium = "Remove it: protocol=debezium writes what Debezium writes by default.";
        return List.of(
                refuse("", "bdr_mode enable_active_active", "Remove it: it needs TiDB on both sides.", "false"),
                refuse("", "enable_old_value", "Remove it: old values are always read.", "true"),
                refuse("filter.", "ignore_txn_start_ts", "Remove it. To pass one bad row, resume with skip."),
                refuse("filter.", "do_dbs do_tables ignore_dbs ignore_tables", "Select tables with filter.rules."),
                refuse(EVENT_FILTER, """
                        ignore_insert_value_expr ignore_delete_value_expr ignore_update_old_value_expr
                        ignore_update_new_value_expr ignore_update_only_columns""", "Remove it, and filter rows by their values in the consumer."),
                refuse(
                        "sink.mysql_config.",
                        "ssl_ca ssl_cert ssl_key",
                        "Give it in sink_uri, as ssl-ca, ssl-cert or ssl-key."),
                refuse("sink.", "transaction_atomicity", "Remove it, or set it to none.", "none"),
                refuse("sink.debezium.", "include_start_ts", asDebezium, "false"),
                refuse("sink.debezium.", "decimal_handling_mode", asDebezium, "precise"),
                refuse("sink.debezium.", "bigint_unsigned_handling_mode", asDebezium, "long"),
                refuse("sink.debezium.", "binary_handling_mode", asDebezium, "bytes"),
                refuse(CODEC, "output_row_key", "Remove it: only TiKV has row keys.", "false"),
                refuse(
                        LARGE_MESSAGE,
                        "claim_check_storage_uri claim_check_raw_value",
                        "In place of a claim check, raise the topic's max.message.bytes or use handle-key-only.",
                        "false"),
                refuse(
                        KAFKA + "glue_schema_registry_config.",
                        "registry_name region access_key secret_access_key token",
                        "In place of AWS Glue, give a registry with Confluent's API as sink.schema_registry."));
    }

    private static Stream<Setting> honour(String section, Setting.Type type, String names) {
        return split(names).map(name -> Setting.honoured(section + name, type));
    }

    private static Stream<Setting> toSink(String section, Setting.Type type, String names) {
        return split(names).map(name -> Setting.sinkParameter(section + name, type, name.replace('_', '-')));
    }

    private static Stream<Setting> ignore(String section, String reason, String names) {
        return split(names).map(name -> Setting.ignored(section + name, reason));
    }

    private static Stream<Setting> refuse(String section, String names, String remedy, String... off) {
        return split(names).map(name -> Setting.refused(section + name, remedy, off));
    }

    private static Stream<String> split(String names) {
        return Stream.of(names.split("\\s+"));
    }
}
