// What secrets are called, in common languages. These are pattern sources, matched without regard to case.
import { anyOf } from "./span";

export const PASSWORD = anyOf(`pass(?:word|wort|wd|phrase|code|ord)
  pwd|kennwort|mot de passe|contrase[ñn]a|senha|palavra-passe|wachtwoord|has[łl]o|l[öo]senord|adgangskode|salasana
  şifre|parola|heslo|jelszó|kata sandi|mật khẩu|парол[ья]|密[码碼]|パスワード|暗証番号|비밀번호|كلمة (?:المرور|السر)|पासवर्ड|סיסמה`);

export const CARD = anyOf("card|cc(?![a-z])|karte|carte|tarjeta|cart[aã]o|carta|kaart|kart[ya]|карт|卡|カード|카드");

export const CARD_CODE = "cv[vc]2?";

/** "Code" alone: it needs one of the phrases below to mean a secret. */
export const CODE = anyOf("code|codigo|código|codice|kod|код|码|碼|コード|코드|인증 ?번호|رمز");

export const ONE_TIME_CODE =
  anyOf(String.raw`(?:verif(?:y|ication)|authenticat(?:ion|or)|auth|authori[sz]ation|security|confirmation|activation|log ?-?in|sign ?-?in|access|reset|sms|2fa|mfa|two.(?:factor|step)|digit|temporary|single.use|backup|recovery).?code
  one.?time.?(?:code|pass|pin)|\b[th]?otp\b|code (?:from|in) (?:your|the) (?:auth|app|sms|text|e-?mail)
  (?:bestätigungs|verifizierungs|sicherheits|einmal|anmelde|freischalt|verificatie|beveiligings|bevestigings|inlog|verifierings|engångs|bekræftelses).?(?:code|kod)
  code (?:de (?:vérification|sécurité|confirmation|connexion|validation)|à usage unique|d.authentification|reçu)
  c[oó]digo (?:de (?:verifica|seguridad|segurança|confirma|acc?ess?o|autentica|un solo uso|uso único)|sms)
  codice (?:di (?:verifica|sicurezza|conferma|accesso)|monouso)
  kod (?:weryfikacyjny|jednorazowy|sms)|doğrulama kod|kode verifikasi
  код (?:подтверждения|для входа|из смс|из sms|безопасности|підтвердження)|(?:проверочный|одноразовый) код
  (?:验证|驗證|校验|动态|動態|认证|認證)[码碼]|(?:認証|確認|検証|セキュリティ)コード|ワンタイム|인증 ?(?:번호|코드)|رمز (?:التحقق|التأكيد)`);

export const PASSWORD_HASH = anyOf(`(?:password|passwd|pwd?)[ _-]?(?:hash|digest)
  (?:hashed|encrypted|crypted)[ _-]?password|ntlm hash`);

export const RECOVERY_PHRASE =
  anyOf(`(?:recovery|seed|backup|secret|wallet)[ _-]?(?:phrase|words)|(?:recovery|wallet) seed
  mnemonic|(?:12|24|twelve)[ -]words?|wiederherstellungsphrase|phrase de récupération|frase (?:semilla|de recupera[a-zçãó]+)`);

export const SECURITY_QUESTION = anyOf(`(?:security|secret|challenge|recovery)[ _-]?questions?
  sicherheitsfragen?|question (?:secrète|de sécurité)|pregunta (?:secreta|de seguridad)`);

export const SECURITY_ANSWER = anyOf(`(?:security|secret|challenge|recovery)[ _-]?(?:question[ _-]?)?answers?
  mother.?s?[ _-]?maiden[ _-]?name|memorable (?:word|answer)|sicherheitsantwort|réponse secrète|respuesta (?:secreta|de seguridad)`);

export const IDENTITY_NUMBER =
  anyOf(String.raw`(?:social[ _-]?(?:security|insurance)|national[ _-]?(?:insurance|id(?:entity|entification)?)|passport|driv(?:er.?s?|ing)[ _-]?licen[cs]e|(?:identity|id) card|taxpayer id(?:entification)?|aadhaar|\b(?:ssn|itin|nino|cpf|dni|bsn|pesel))(?:[ _-]?(?:number|num|no\.?|#))?
  (?:sozialversicherungs|(?:personal)?ausweis|(?:reise)?pass|steueridentifikations|person)-?(?:nummer|nr\.?)|steuer-id
  n[uú]m[eé]ro de (?:sécurité sociale|passeport|pasaporte|passaporte)|codice fiscale|身份证号码?|护照号码?|マイナンバー|주민등록번호`);

/** Words that make a key a secret one. */
export const KEY_PURPOSE = anyOf(
  "api|access|secret|private|license|licence|auth|app|client|account|signing|encryption|subscription",
);

export const API_KEY = anyOf(
  `${KEY_PURPOSE} ?key|(?:api|access|auth|bearer|refresh) ?token|(?:client|api|app|webhook|signing|shared) secret`,
);
