package dev.millrace.route;

import dev.millrace.config.ReplicaConfig;

/** {@code replica_config} from JSON in which {@code '} stands for {@code "}. */
final class Configs {
    static final Router.Options CANAL = new Router.Options(false, false, false, false);

    private Configs() {}

    static ReplicaConfig replica(String json) {
        return ReplicaConfig.fromDocument(json.replace('\'', '"'));
    }

    static Router router(String sink, Router.Options options) {
        return Router.of(replica("{'sink':{" + sink + "}}"), "fallback", options);
    }

    /** With one dispatcher for every table. */
    static Router dispatching(String fields, Router.Options options) {
        return router("'dispatchers':[{'matcher':['*.*']," + fields + "}]", options);
    }
}
