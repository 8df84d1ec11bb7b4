package dev.millrace.codec.registry;

import org.apache.commons.lang3.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** A registry's answer. */
record Reply(int status, String body) {
    private static final int MAX_QUOTED = 300;

    boolean isOk() {
        return status == 200;
    }

    /** A missing node for a body that is not JSON, such as a proxy's error page. */
    JsonNode json() {
        try {
            return JsonMapper.shared().readTree(body);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    /** The status, with the registry's own explanation if it gave one. */
    String describe() {
        String message = StringUtils.normalizeSpace(json().path("message").stringValue(""));
        return "HTTP " + status + (message.isEmpty() ? "" : " (" + StringUtils.abbreviate(message, MAX_QUOTED) + ")");
    }
}
