package dev.millrace.support.kafka;

/** One Kafka server. It keeps its directory and its ports from one start to the next. */
interface Broker {

    void start();

    /** A controlled shutdown. Does nothing to a broker that is not running. */
    void stop();

    /** The most abrupt end that this kind of broker can be given. */
    void kill();
}
