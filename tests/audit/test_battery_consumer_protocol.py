"""The audit plays a consumer with group.protocol=consumer (KIP-848) as what it is."""

from audit_support import AuditTest

CONSUMER = "group.id=billing\ngroup.protocol=consumer\nauto.offset.reset=earliest\n"


class ConsumerProtocol(AuditTest):
    def test_it_is_played_and_cured_with_that_protocol(self):
        files = self.save({"consumer.properties": CONSUMER + "group.instance.id=billing\n"})
        risks = self.verdict(*files, "--out", "found", status=0)
        self.assertNotEqual(risks, {})
        self.assertEqual([risk for risk in risks if risk[1] in ("unprocessed", "stuck")], [])
        for risk in risks.values():
            self.assertTrue(risk["cured"], risk)
            self.assertRegex((self.folder / risk["file"]).read_text(), 'group.protocol: "?consumer')

    def test_what_would_not_start_or_join_is_refused(self):
        def refused(more, *flags):
            return self.refused(CONSUMER + more, *flags, name="consumer.properties")

        self.assertIn("session.timeout.ms cannot be set", refused("session.timeout.ms=10000\n"))
        self.assertIn("came in Kafka 4.0, and the brokers run 3.9", refused("", "--kafka", "3.9"))
