import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses topic settings as managed services do. The start of a topic's name picks the service. */
public class HostedPolicy implements CreateTopicPolicy {
    public void validate(RequestMetadata request) {
        Map<String, String> settings = request.configs();
        boolean roomy = request.topic().startsWith("roomy");
        long size = Long.parseLong(settings.getOrDefault("max.message.bytes", "0"));
        if (request.topic().startsWith("closed")
                || size > (roomy ? 8_388_608 : 1_048_588)
                || settings.containsKey("max.compaction.lag.ms")
                || (!roomy && settings.containsKey("segment.ms"))) {
            throw new PolicyViolationException("not on this plan");
        }
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
