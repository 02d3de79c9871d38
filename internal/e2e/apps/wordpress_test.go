//go:build apps && linux

package apps

import (
	"fmt"
	"testing"

	"bridge/internal/e2e/rig"
)

var notWordPressData = exclusions{
	`usermeta \d+ session_tokens`:                                      "sessions",
	`postmeta \d+ _edit_(lock|last) .*`:                                "edit locks",
	`auto-draft .*|usermeta \d+ wp_dashboard_quick_press_last_post_id`: "the empty drafts that WordPress makes when it shows an editor",
	`option (_(site_)?transient_.*|\w+_children|rewrite_rules|can_compress_scripts|https_detection_errors)|postmeta \d+ _oembed.*|term_taxonomy \d+\.count`: "caches",
	`option (cron|recovery_keys|\w+\.lock|finished_\w+)`:                                                             "the app's own housekeeping",
	`option recently_(activated|edited)|usermeta \d+ (nav_menu_recently_edited|\w*dismissed_\w+|show_welcome_panel)`: "marks for seen and last used",
	`usermeta \d+ (wp_user-settings.*|wp_persisted_preferences|wp_media_library_mode|closedpostboxes_.*|metaboxhidden_.*|meta-box-order_.*|screen_layout_.*|manage.*columnshidden|.*_per_page|community-events-location)`: "layout of the screens",
}.pattern()

const wordpressSettings = `<?php
define('DB_HOST', 'localhost:%s');
define('DB_NAME', 'app');
define('DB_USER', 'app');
define('DB_PASSWORD', '%s');
define('WP_HOME', '%s');
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('FS_METHOD', 'direct');
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
`

const wordpressInstall = `
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wordpress/wp-load.php';
require 'wordpress/wp-admin/includes/upgrade.php';
wp_install('Garden', 'ada', 'ada@example.test', false, '', '` + password + `');
`

const wordpressSeed = `
require 'wordpress/wp-load.php';
wp_set_current_user(1);
wp_create_user('ben', '` + password + `', 'ben@example.test');
foreach (['Beans' => 'publish', 'Roses' => 'publish', 'Compost' => 'draft'] as $title => $status) {
	$post = wp_insert_post(['post_title' => $title, 'post_status' => $status, 'tags_input' => ['spring'],
		'post_content' => "<!-- wp:paragraph --><p>About $title.</p><!-- /wp:paragraph -->"]);
	wp_insert_comment(['comment_post_ID' => $post, 'comment_author' => 'Ben', 'comment_content' => "I like $title.", 'comment_approved' => $post % 2]);
}
// WordPress would otherwise store these defaults when it first shows an editor.
WP_Theme_JSON_Resolver::get_user_global_styles_post_id();
get_theme_mods();
wp_get_custom_css_post();
`

const wordpressQueries = `USE app;
SELECT CONCAT(IF(post_status = 'auto-draft', 'auto-draft ', 'post '), ID) record, p.* FROM wp_posts p;
SELECT CONCAT_WS(' ', IF(post_status = 'auto-draft', 'auto-draft', 'postmeta'), post_id, meta_key, meta_id) record, meta_value
	FROM wp_postmeta JOIN wp_posts ON ID = post_id;
SELECT CONCAT_WS(' ', IF(post_status = 'auto-draft', 'auto-draft', 'term of post'), object_id, term_taxonomy_id) record
	FROM wp_term_relationships JOIN wp_posts ON ID = object_id;
SELECT CONCAT('option ', option_name) record, option_value FROM wp_options;
SELECT CONCAT('user ', ID) record, u.* FROM wp_users u;
SELECT CONCAT_WS(' ', 'usermeta', user_id, meta_key) record, meta_value FROM wp_usermeta;
SELECT CONCAT('comment ', comment_ID) record, c.* FROM wp_comments c;
SELECT CONCAT('commentmeta ', meta_id) record, m.* FROM wp_commentmeta m;
SELECT CONCAT('term ', term_id) record, t.* FROM wp_terms t;
SELECT CONCAT('termmeta ', meta_id) record, m.* FROM wp_termmeta m;
SELECT CONCAT('term_taxonomy ', term_taxonomy_id) record, t.* FROM wp_term_taxonomy t;
SELECT CONCAT('link ', link_id) record, l.* FROM wp_links l;
`

type wordpress struct {
	*server
	db mariadb
}

func (w *wordpress) start(t *testing.T, s *server) {
	w.server, w.db = s, startMariaDB(t, s)
	// WordPress has relative links into the other two.
	shared := installed(t, "debian/usr/share")
	s.run(t, "cp", "-r", shared+"/wordpress", ".")
	s.run(t, "ln", "-s", shared+"/php", shared+"/javascript", ".")
	s.write(t, "wordpress/wp-config.php", fmt.Sprintf(wordpressSettings, w.db.socket, password, s.origin))
	s.run(t, "php", "-r", wordpressInstall)
	s.run(t, "php", "-r", wordpressSeed)
	s.servePHP(t, "wordpress", "/wp-login.php")
}

func (w *wordpress) signIn(t *testing.T, tab *rig.Tab) {
	signInByForm(t, tab, w.origin+"/wp-admin/", "log", "ada")
}

func (*wordpress) pages() []string {
	return []string{
		"/wp-admin/", "/wp-admin/edit.php", "/wp-admin/post-new.php", "/wp-admin/post.php?post=4&action=edit",
		"/wp-admin/edit-comments.php", "/wp-admin/edit-tags.php?taxonomy=post_tag", "/wp-admin/plugins.php", "/wp-admin/users.php",
		"/wp-admin/profile.php", "/wp-admin/options-general.php", "/wp-admin/upload.php", "/?p=4",
	}
}

func (w *wordpress) data(t *testing.T) data {
	found := w.db.data(t, wordpressQueries)
	found.addFiles(w.path("wordpress/wp-content"))
	return found.without(notWordPressData)
}
