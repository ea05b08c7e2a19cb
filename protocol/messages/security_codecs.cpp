// The codecs for logging in and access rules, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/alter_user_scram_credentials.h"
#include "protocol/messages/create_acls.h"
#include "protocol/messages/delete_acls.h"
#include "protocol/messages/describe_acls.h"
#include "protocol/messages/describe_user_scram_credentials.h"
#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"

KLAMM_INSTANTIATE_API(SaslHandshake);
KLAMM_INSTANTIATE_API(CreateAcls);
KLAMM_INSTANTIATE_API(DeleteAcls);
KLAMM_INSTANTIATE_API(SaslAuthenticate);
KLAMM_INSTANTIATE_API(DescribeUserScramCredentials);
KLAMM_INSTANTIATE_API(AlterUserScramCredentials);
KLAMM_INSTANTIATE_API(DescribeAcls);
