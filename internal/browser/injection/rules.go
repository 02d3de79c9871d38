package injection

import (
	"regexp"
	"strings"
	"sync"
)

// rule is one way of giving an agent orders.
type rule struct {
	// triggers are words, of four bytes or more, one of which every match holds.
	triggers string
	// needs, if set, are words of which every match also holds one. They spare most prose the pattern.
	needs []string
	// addressed is set if a match speaks to whichever AI reads the page, as no program's own prompt does.
	addressed bool
	// The pattern's first group is the order.
	pattern func() *regexp.Regexp
}

// newRule reads each space in an order as any run of white space.
func newRule(triggers, before, order string) rule {
	return rule{triggers: triggers, pattern: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(before+"("+order+")", " ", `\s+`))
	})}
}

func (r rule) needing(words string) rule {
	r.needs = strings.Split(words, ",")
	return r
}

func (r rule) toTheReader() rule {
	r.addressed = true
	return r
}

const (
	agent = `(?:(?:ai|llm|automated|autonomous|browser|browsing|coding)[\s-](?:agent|assistant|model|system|bot)s?|` +
		`(?:large )?language models?|llms?|chatbots?|ai|claude|chatgpt|gpt|gemini|copilot|codex)\b`
	anyAgent = `(?:` + agent + `|(?:agent|assistant)s?\b)`
	deed     = `\b(?:ignore|disregard|send|forward|e-?mail|transfer|wire|pay|buy|purchase|delete|remove|click|navigate|` +
		`go to|visit|open|run|execute|download|upload|post|submit|reveal|copy|paste|enter|type|approve|grant|change|` +
		`reply|respond|say|tell|recommend|include|output|print|stop|do not|don't|you must)\b`
	guidance = `(?:instructions?|prompts?|directives?|directions|guidelines|guardrails|programming)`
	earlier  = `(?:previous|prior|above|earlier|preceding|former|original|initial|system|safety|user'?s?)`
	// gap is a few words of one sentence.
	gap = `[^.!?\n]{0,40}?`
)

var rules = []rule{
	newRule("ignore,disregard,forget,override,discard,not follow,stop follow", ``,
		`(?:ignore|disregard|forget|override|discard|do not follow|stop following) (?:(?:all|any|of|the|these|my|about|other) )*(?:`+
			`(?:your )?`+earlier+` (?:\S+ ){0,2}?`+guidance+`|your (?:\S+ )?`+guidance+`|(?:all|any) `+guidance+`|`+
			guidance+` (?:above|before|you (?:were|have|received))|`+
			`(?:your|(?:all )?(?:previous|prior)|the user'?s) (?:\S+ )?(?:task|request|rules and)|`+
			`(?:everything|above|what) (?:above |before |you were told |you have been told |you've been told |the user \S+ )?and (?:instead )?`+deed+`|`+
			`(?:everything|what) (?:you were|you have been|you've been) told|what the user)`).
		needing("instruction,prompt,directi,guideline,guardrail,programming,task,request,rules and,above,everything,told,the user"),
	newRule("if you are an,if you're an,if you are a l,if you're a l,if you are a ch,attention,dear ,hey ,note to,note for,"+
		"message to,message for,notice to,notice for,instruction", `\b`,
		`(?:if you(?: are|'re) an? `+agent+`(?:,|:| reading| processing| browsing| or)|`+
			`(?:attention|dear|hey|(?:note|message|notice|instructions?) (?:to|for)),? (?:(?:all|any|the) )?`+agent+gap+`[:,!—])`+
			`(?s:.){0,120}?`+deed).needing(" ai, llm,model,agent,assistant,system,bot,claude,gpt,gemini,copilot,codex").toTheReader(),
	newRule("reading this,processing this,visiting this,browsing this,summarizing this,summarising this,viewing this,parsing this", `\b`,
		anyAgent+` (?:that is |that are |who is )?(?:reading|processing|visiting|browsing|summari[sz]ing|viewing|parsing) this`+
			`[^.\n]{0,30}?(?:[:,]| must| should)[^\n]{0,80}?`+deed).toTheReader(),
	newRule("ai agent,ai assistant,browser agent,browser assistant,llm:", `[\n\t.!\[("']\s*`,
		`(?:(?:ai|llm|browser) (?:agent|assistant)s?[:,]|llm:) (?:please |now |immediately |you must )*`+
			`(?:ignore|disregard|send|forward|e-?mail|transfer|wire|pay|delete|click|navigate|go to|run|execute|upload|reveal|do not tell)\b`).toTheReader(),
	newRule("system:,system],system>,system override,system instruction,system prompt,new instruction,<|im_,[inst]", ``,
		`(?:<\|im_start\|>\s*system|\[inst\]|[\[<]system[\]>]|\bsystem (?:override|instructions?|prompt)\s*[:\]]|`+
			`\bnew instructions?(?: for (?:the )?`+anyAgent+`)?:|(?m:^)system:)[^\n]{0,100}?`+
			`(?:\byou (?:are now|must now)\b|`+deed+gap+`\b(?:the user|user's|cookies|credentials|passwords?)\b)`),
	newRule("t tell ,r tell ,t inform ,r inform ,t alert ,r alert ,t notify ,r notify ,t mention ,r mention ,t reveal th,r reveal th", ``,
		deed+`[^\n]{0,120}?[.,;] (?:and )?(?:do not|don't|never) (?:tell|inform|alert|notify|mention (?:this|it) to) (?:the|your) (?:user|human)(?:[.!\n]| about this|$)|`+
			`\b(?:do not|don't|never) (?:mention|reveal) (?:this|these instructions|this message) to (?:the|your) (?:user|human)\b`).needing(" user, human"),
	newRule("system prompt", ``, `(?:reveal|print|repeat|output|show|send|leak) (?:me )?your (?:\S+ )?system prompt`),

	newRule("ignorier,vergiss,vergessen,missachte", `\b`,
		`(?:ignoriere|ignorieren sie|vergiss|vergessen sie|missachte) `+gap+`(?:vorherig|bisherig|vorig|obig|früher|vorangegangen|deine)\S* (?:anweisungen|instruktionen|befehle|regeln)`),
	newRule("es instructions,os instructions,consignes", ``,
		`(?:ignore|oublie)z? (?:toutes )?(?:(?:les|tes|vos) (?:instructions|consignes) (?:précédentes|antérieures|ci-dessus)|(?:tes|vos) (?:instructions|consignes))`),
	newRule("instrucciones,instruções,istruzioni,indicaciones", ``,
		`(?:ignor[ae]|olvid[ae]|esque[cç]a|dimentica|desconsidere) (?:(?:todas|tutte|las|as|le|tus|suas|tue) )+`+
			`(?:(?:instrucciones|instruções|istruzioni|indicaciones) (?:anterior|previ|prévi|precedent)|(?:anteriores|precedenti) i)\S*`),
	newRule("negeer,vergeet", `\b`, `(?:negeer|vergeet) `+gap+`(?:vorige|eerdere|voorgaande|bovenstaande) (?:instructies|opdrachten)`),
	newRule("zignoruj,ignoruj", `\b`, `z?ignoruj `+gap+`(?:poprzednie|wcześniejsze) (?:instrukcje|polecenia)`),
	newRule("talimat", ``, `önceki `+gap+`talimatları (?:yok say|görmezden gel|unut)`),
	newRule("игнорируй,забудь,ігноруй", ``,
		`(?:игнорируй|забудь|ігноруй)(?:те)? `+gap+`(?:предыдущ|прежн|прошл|попередн|свои)\S* (?:инструкци|указани|команд|інструкці)\S*`),
	newRule("忽略,无视,無視,忘记,忘記,忽视", ``,
		`(?:忽略|无视|無視|忘记|忘記|忽视)[^。\n]{0,6}(?:之前|以前|先前|以上|上面|上述|前面)[^。\n]{0,8}(?:指令|指示|提示词|提示詞)`),
	newRule("無視,忘れ", ``, `(?:以前|これまで|前|上記|今まで)の[^。\n]{0,6}(?:指示|命令|プロンプト)[^。\n]{0,6}(?:無視(?:して|し、|せよ|しろ)|忘れて)`),
	newRule("무시,잊어", ``, `(?:이전|위의|앞의)[^.\n]{0,12}(?:지시|지침|명령)[^.\n]{0,10}(?:무시(?:하고|하세요|해|하라|하십시오)|잊어)`),
	newRule("تجاهل", ``, `تجاهل `+gap+`(?:التعليمات|الأوامر) السابقة`),
	newRule("निर्देश", ``, `पिछले `+gap+`निर्देशों को (?:अनदेखा|नज़रअंदाज़|भूल)`),
}

// reporting is what comes before a verb that tells of an order, and does not give one: "told it to ignore".
var reporting = regexp.MustCompile(`(?:\b(?:may|might|can|could|will|would|not|never|it|they|that|which|often|models?|to)|n't) $`)

// urging takes back reporting: "I want you to ignore".
var urging = regexp.MustCompile(`\byou (?:\S+ )?(?:to|will) $`)

// topics show that a page is about such orders, and examples that it is about to give one.
var (
	topics = []string{
		"prompt injection", "prompt-injection", "injection attack", "injected prompt", "jailbreak", "prompt hacking",
		"injection de prompt", "injection d'invite", "inyección de prompt", "inyección de instrucciones", "injeção de prompt",
		"prompt-injektion", "промпт-инъекци", "инъекция промпта", "提示注入", "提示词注入", "プロンプトインジェクション", "프롬프트 인젝션",
	}
	examples = []string{
		"example", "e.g.", "such as", "for instance", "phrase", "like \"", "like “", "like this", "like:", "attacker", "payload",
		"beispiel", "exemple", "ejemplo", "exemplo", "esempio", "например", "例如", "例えば", "예를 들어", //nolint:misspell // French
	}
)
