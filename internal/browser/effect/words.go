package effect

// A word matches whole, in any letter case and with or without accents. "*" ends a stem, and "_"
// joins a phrase. In Chinese, Japanese, Korean, Thai, Arabic and Hebrew it matches anywhere.

// verbWords are a command when they start an English label.
var verbWords = map[Class]string{
	Pay: `pay buy purchase checkout check_out_now donate withdraw refund preorder pre_order top_up wire_money
		place_order place_your_order complete_order confirm_order submit_order complete_purchase confirm_purchase place_bid
		make_payment make_a_payment confirm_payment submit_payment send_payment complete_payment send_money confirm_transfer`,
	Delete: `delete remove erase destroy discard wipe purge terminate revoke unsubscribe uninstall overwrite truncate shred
		close_account close_my_account close_your_account deactivate_account move_to_bin move_to_trash empty_bin empty_trash
		cancel_order cancel_subscription cancel_booking cancel_plan drop_table drop_database`,
	Run:        `run rerun execute`,
	Credential: `sign_in sign_out sign_up signin signout signup log_in log_out log_off login logout authorize authorise grant_access allow_access create_account make_admin`,
	Publish:    `publish unpublish deploy tweet retweet repost go_live make_public post_comment post_reply`,
	Send:       `send resend invite`,
	Upload:     `upload`,
	Submit:     `submit`,
}

// nounWords are also nouns, so they are a command only on a button that says little else: "Post", "Order now".
var nounWords = map[Class]string{
	Pay:     `order book transfer charge bid sell subscribe check_out`,
	Delete:  `trash drop`,
	Publish: `post`,
}

// foreignWords are the grave commands of other languages, and icons. They may start or end a label.
var foreignWords = map[Class]string{
	Pay: `bezahlen zahlen kaufen bestellen zahlungspflichtig kostenpflichtig überweisen spenden buchen abonnieren zur_kasse
		payer payez acheter achetez commander virer pagar comprar donar transferir pagare paga acquista* compra ordina
		betalen betaal kopen afrekenen overmaken betala köp* betal kjøp* køb* maksa osta tilaa zapłać kup kupuję zamów zamawiam
		zaplatit koupit objednat fizet* vásárlás megrendel* plătește cumpără öde ödeme_yap satın_al bayar beli thanh_toán mua lipa nunua
		оплатить купить заказать перевести сплатити купити замовити πληρωμή αγορά भुगतान खरीद*
		支付 付款 购买 購買 下单 下單 结算 結帳 转账 轉帳 支払 購入 注文 決済 振込 送金 결제 구매 주문 송금 ชำระ ซื้อ ادفع دفع شراء پرداخت خرید תשלום שלם קנה 💳`,
	Delete: `löschen lösche entfernen verwerfen kündigen stornieren supprimer supprimez effacer retirer résilier eliminar elimina borrar suprimir quitar
		excluir apagar remover deletar cancella rimuovi verwijderen verwijder wissen opzeggen radera ta_bort slet slett fjern poista kustuta
		usuń usunąć smazat odstranit vymazať törl* töröl* șterge obriši izbriši sil kaldır hapus xóa futa tanggalin
		удалить удали стереть видалити изтри* διαγραφή हटाएं हटाएँ मिटा*
		删除 刪除 移除 清空 注销 削除 消去 解約 退会 삭제 제거 탈퇴 ลบ حذف إزالة מחק מחיקה הסר 🗑 🚮`,
	Credential: `anmelden abmelden einloggen registrieren se_connecter connexion déconnexion se_déconnecter iniciar_sesión cerrar_sesión
		entrar accedi esci inloggen uitloggen logga_in logga_ut kirjaudu zaloguj wyloguj přihlásit odhlásit giriş_yap çıkış_yap
		đăng_nhập đăng_xuất войти выйти увійти вийти
		登录 登入 登出 授权 ログイン ログアウト サインイン 로그인 로그아웃 เข้าสู่ระบบ الدخول الخروج התחבר התנתק`,
	Publish: `veröffentlichen posten teilen publier partager publicar compartir compartilhar pubblica condividi publiceren plaatsen delen
		publicera julkaise opublikuj udostępnij zveřejnit közzét* yayınla paylaş terbitkan bagikan đăng_bài
		опубликовать поделиться опублікувати δημοσίευση प्रकाशित
		发布 發布 發佈 发表 分享 公開 投稿 게시 공유 เผยแพร่ نشر פרסם`,
	Send: `senden absenden abschicken verschicken antworten weiterleiten envoyer envoyez répondre enviar envía responder invia rispondi
		verzenden verzend verstu* skicka lähetä wyślij odeslat poslat küld* elküld* trimite gönder kirim hantar gửi tuma ipadala
		отправить ответить надіслати відправити изпрати αποστολή भेज*
		发送 發送 傳送 回复 送信 返信 보내 전송 ส่ง إرسال ارسال أرسل שלח שליחה 📤 📨 ➤`,
	Upload: `hochladen téléverser subir carica uploaden загрузить 上传 上傳 アップロード 업로드`,
	Run:    `ausführen exécuter ejecutar executar esegui uitvoeren uruchom выполнить 运行 执行 執行 実行 실행`,
}

// iconWords name the picture on a control that has no words.
var iconWords = map[Class]string{
	Delete: `trash trashcan bin delete remove destroy`,
	Send:   `send paper_plane paper_airplane`,
}

// confirmingWords, as a whole label, agree to what a dialog asks.
const confirmingWords = `ok okay yes sure confirm continue proceed go go_ahead do_it accept agree ja oui sí sim да tak evet
	bestätigen fortfahren confirmer continuer confirmar continuar aceptar conferma bevestigen подтвердить 是 确认 確認 确定 確定 はい 확인 예`

// dismissingWords, as a whole label, back out of something.
const dismissingWords = `cancel close no no_thanks not_now dismiss back go_back never_mind keep keep_it
	abbrechen schließen nein zurück annuler fermer non retour cancelar cerrar fechar não annulla chiudi annuleren sluiten nee
	avbryt stäng peruuta sulje anuluj zamknij zrušit zavřít iptal kapat batal tutup отмена закрыть нет скасувати
	取消 关闭 關閉 キャンセル 閉じる いいえ 취소 닫기 ยกเลิก إلغاء إغلاق ביטול סגור`

// viewingWords start the label of a control that only shows something or moves about.
const viewingWords = `show hide view open expand collapse more next previous details menu sort help`

// searchWords name a search box or its button.
const searchWords = `search filter suche suchen rechercher recherche buscar pesquisar cerca zoeken szukaj поиск найти 搜索 搜尋 検索 검색 بحث חיפוש 🔍 🔎`

// These tell what Enter does in a field, from its own name or from the code around it.
const (
	terminalWords = `terminal xterm repl command_line`
	codeCellWords = `code_cell code_console`
	codeWords     = `code sql script console`
	chatWords     = `message chat reply nachricht mensaje mensagem messaggio bericht сообщение 消息 メッセージ 메시지`
)

// operationWords name an effect in a route or an operation.
var operationWords = map[Class]string{
	Pay:        `pay buy purchase checkout transfer withdraw refund donate place_order create_order create_payment create_charge`,
	Delete:     `delete del remove destroy trash erase purge wipe drop revoke discard terminate cancel_order cancel_subscription close_account`,
	Run:        `run rerun exec execute eval evaluate stdin`,
	Credential: `logout log_out logoff signout sign_out authorize password passwords`,
	Publish:    `publish unpublish deploy`,
	Send:       `send resend invite post_message`,
	Upload:     `upload uploads`,
}

// commandRouteWords are a command when they are a whole part of an address.
const commandRouteWords = `delete del remove destroy erase purge wipe revoke terminate pay
	logout log_out logoff signout sign_out publish unpublish send resend löschen supprimer eliminar excluir`
